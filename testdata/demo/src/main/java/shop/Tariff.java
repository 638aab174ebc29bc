package shop;

public abstract class Tariff {
    public static final Tariff FREE = new FlatTariff(0);

    public abstract long price(int grams);
}
