import java.util.Random;

public class Studio {
    static class Block {
        static final Random SOURCE;

        // clinit-lint: ignore[build-time-random] reseeded in main
        static {
            SOURCE = new Random();
        }
    }

    static class Trailing {
        static final Random SOURCE = new Random(); // clinit-lint: ignore[build-time-random]
    }

    static class LineBefore {
        static int rolls; // clinit-lint: ignore[build-time-random]
        static final Random SOURCE = new Random();
    }

    static class NoBrackets {
        // clinit-lint: ignore build-time-random
        static final Random SOURCE = new Random();
    }

    static class Misspelled {
        // clinit-lint: ignore[build-time-randon]
        static final Random SOURCE = new Random();
    }

    static class KeptOnPurpose {
        // clinit-lint: ignore[build-time-random, unused-suppression]
        static int rolls;
    }

    static class RuleIsOff {
        // clinit-lint: ignore[finalizer]
        static int rolls;
    }
}
