import java.util.Random;

public class Zobrist {
    static final long SUM;
    static {
        Random source = new Random(System.nanoTime());
        long sum = 0;
        for (int i = 0; i < 4; i++) {
            sum += source.nextLong();
        }
        SUM = sum;
    }
}
