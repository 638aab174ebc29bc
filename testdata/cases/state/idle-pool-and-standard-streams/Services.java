import java.io.*;
import java.util.concurrent.*;

public class Services {
    static final ExecutorService POOL = Executors.newFixedThreadPool(2);
    static final ForkJoinPool COMMON = ForkJoinPool.commonPool();
    static final PrintWriter OUT = new PrintWriter(System.out);
    static final java.util.Scanner IN = new java.util.Scanner(System.in);
}
