package shop;

public abstract class Price {
    public static final Price DEFAULT = Shop.createPrice();

    public static void load() {}
}

class FlatPrice extends Price {}
