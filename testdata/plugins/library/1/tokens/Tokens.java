package tokens;

import java.util.Random;

public final class Tokens {
    public static int next() {
        return new Random().nextInt();
    }
}
