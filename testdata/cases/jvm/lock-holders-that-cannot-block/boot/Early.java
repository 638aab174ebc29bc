package boot;

public class Early {
    private static volatile boolean started;

    public static void start() {
        if (started) {
            return;
        }
        synchronized (Early.class) {
            started = true;
            EarlyTerms.load();
        }
    }
}
