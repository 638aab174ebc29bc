package shop;

public abstract class Price {
    public static final Price DEFAULT = new FlatPrice();

    public static void load() {}
}

class FlatPrice extends Price {}
