import java.util.concurrent.CountDownLatch;

public class Cache {
    static {
        CountDownLatch ready = new CountDownLatch(1);
        new Thread() {
            public void run() {
                fill();
                ready.countDown();
            }
        }.start();
        try {
            ready.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
    static void fill() {}
}
