public class Tariff {
    static Tariff standard;

    static {
        switch (System.getProperty("tariff", "flat")) {
            case "flat":
                break;
            default:
                throw new IllegalStateException();
        };
        standard = new FlatTariff();
    }

    public static class FlatTariff extends Tariff {}
}
