import java.util.concurrent.*;

public class Tiles {
    static {
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            pool.submit(() -> System.out.println("warm"));
        }
    }
}
