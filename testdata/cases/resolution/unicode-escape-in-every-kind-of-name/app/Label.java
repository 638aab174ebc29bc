package app;

public class Label {
    // new B\u006fld()
    public static final String TEXT = "new B\u006fld() \\u006f".trim();

    public static class Bold extends Label {}
}
