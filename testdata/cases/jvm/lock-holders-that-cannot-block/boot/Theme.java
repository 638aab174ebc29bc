package boot;

public class Theme {
    private static int version;

    public static synchronized int getVersion() {
        return version;
    }

    public static synchronized int getColor(Style style) {
        return style.getColor();
    }

    public int getBorder(Object style) {
        synchronized (Theme.class) {
            return ((Style) style).getColor() + Style.VERSION;
        }
    }
}
