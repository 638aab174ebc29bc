import java.util.concurrent.*;

public class Tiles {
    static final int COUNT = CompletableFuture.supplyAsync(() -> 3, Runnable::run).join();
}
