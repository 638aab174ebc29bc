package shop;

public abstract class Fee {
    public static final Fee DEFAULT = new FlatFee();

    public static void load() {}
}

class FlatFee extends Fee {}
