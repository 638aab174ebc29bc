package depot;

public class Gate {
    private static int count;

    public static synchronized int open() {
        return ++count;
    }

    public static synchronized int getLimit() {
        return Limits.MAXIMUM;
    }

    private static class Limits {
        static final int MAXIMUM = Ramp.NUMBER + 10;
    }
}
