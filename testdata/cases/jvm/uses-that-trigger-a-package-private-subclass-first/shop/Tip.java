package shop;

public abstract class Tip {
    public static final Tip DEFAULT = new FlatTip();

    public static void load() {}
}

class FlatTip extends Tip {}
