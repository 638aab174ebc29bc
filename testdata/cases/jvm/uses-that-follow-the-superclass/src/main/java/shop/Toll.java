package shop;

public abstract class Toll {
    public static final Toll DEFAULT = new FlatToll();

    public static void load() {}
}

class FlatToll extends Toll {}
