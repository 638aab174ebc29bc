package tokens;

import java.util.Random;

public final class Tokens {
    private static final Random RANDOM = new Random();

    public static int next() {
        return RANDOM.nextInt();
    }
}
