package shop;

public abstract class Fine {
    public static final Fine DEFAULT = new FlatFine();

    public static void load() {}
}

class FlatFine extends Fine {}
