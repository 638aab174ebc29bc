package app;

public class First {
    static final int SIZE = Config.size();
}
