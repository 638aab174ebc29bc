import java.util.concurrent.CompletableFuture;

public class Loader {
    @SuppressWarnings("clinit:init-thread-deadlock")
    static final String FIRST = CompletableFuture.supplyAsync(() -> "a").join();

    static final String SECOND = CompletableFuture.supplyAsync(() -> "b").join();
}
