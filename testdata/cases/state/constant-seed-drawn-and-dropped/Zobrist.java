import java.util.Random;

public class Zobrist {
    static final long[] KEYS = new long[64];
    static {
        Random source = new Random(7 * 6L);
        for (int i = 0; i < KEYS.length; i++) {
            KEYS[i] = source.nextLong();
        }
    }
}
