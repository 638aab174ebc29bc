import java.util.*;
import java.util.concurrent.*;

public class Tiles {
    static {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        List<Future<Integer>> all = new ArrayList<>();
        for (int zoom = 0; zoom < 3; zoom++) {
            all.add(pool.submit(() -> 1));
        }
        try {
            for (Future<Integer> one : all) {
                one.get();
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        pool.shutdown();
    }
}
