package app;

public class Second {
    static final int SIZE = Config.size();
    static int limit() {
        return 1;
    }
}
