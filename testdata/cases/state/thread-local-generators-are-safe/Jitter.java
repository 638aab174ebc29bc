import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

public class Jitter {
    static final Random CURRENT = ThreadLocalRandom.current();
    static final ThreadLocal<Random> OWN = ThreadLocal.withInitial(Random::new);
}
