package boot;

public class Late {
    private static volatile boolean started;

    public static void start() {
        if (started) {
            return;
        }
        synchronized (Late.class) {
            LateTerms.load();
            started = true;
        }
    }
}
