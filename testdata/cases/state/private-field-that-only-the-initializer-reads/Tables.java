import java.util.Random;

class Table {
    private static final Random SOURCE = new Random(42);
    static final long FIRST = next();

    private static long next() {
        return SOURCE.nextLong();
    }
}

class Unseeded {
    private static final Random SOURCE = new Random();
    static final long FIRST = SOURCE.nextLong();
}

class Shared {
    private static final Random SOURCE = new Random(42);
    static final long FIRST = next();

    static long next() {
        return SOURCE.nextLong();
    }
}
