package shop;

public class Shop {
    static Price createPrice() {
        return new FlatPrice();
    }

    public Object getTax() {
        Tax.load();
        return new FlatTax();
    }

    private static Object createToll() {
        return new FlatToll();
    }
}
