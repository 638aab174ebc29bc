package shop;

public abstract class Rent {
    public static final Rent DEFAULT = new FlatRent();

    public static void load() {}
}

class FlatRent extends Rent {}
