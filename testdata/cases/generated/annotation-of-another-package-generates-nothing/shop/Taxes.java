package shop;

public class Taxes {
    public static final Object RATE = new Prices();
}
