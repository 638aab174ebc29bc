package shop;

public class FlatTariff extends Tariff {
    private final long cents;

    public FlatTariff(long cents) {
        this.cents = cents;
    }

    @Override
    public long price(int grams) {
        return cents;
    }
}
