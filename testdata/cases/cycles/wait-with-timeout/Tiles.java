import java.util.concurrent.*;

public class Tiles {
    static {
        try {
            CompletableFuture.runAsync(() -> {}).get(1, TimeUnit.SECONDS);
        } catch (Exception e) {
            System.err.println("slow");
        }
    }
}
