package boot;

public final class Style {
    static final int VERSION = Theme.getVersion();

    int getColor() {
        return VERSION;
    }
}
