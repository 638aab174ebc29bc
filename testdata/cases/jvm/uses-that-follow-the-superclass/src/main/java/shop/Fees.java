package shop;

public class Fees {
    static final Fee STANDARD = Fee.DEFAULT;

    public static Object create() {
        return new FlatFee();
    }
}
