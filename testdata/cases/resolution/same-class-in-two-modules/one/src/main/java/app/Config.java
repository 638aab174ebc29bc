package app;

public class Config {
    static int size() {
        return 1;
    }
}
