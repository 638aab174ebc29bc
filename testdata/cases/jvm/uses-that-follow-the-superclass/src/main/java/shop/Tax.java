package shop;

public abstract class Tax {
    public static final Tax DEFAULT = new FlatTax();

    public static void load() {}
}

class FlatTax extends Tax {}
