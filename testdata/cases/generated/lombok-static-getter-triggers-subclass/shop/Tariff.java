package shop;

public class Tariff {
    public static final Object STANDARD = FlatTariff.getStandard();
}
