package app;

public class Config {
    static final int LIMIT = Second.limit();
    static int size() {
        return 1;
    }
}
