class Rates {
    static final int TOTAL = Reader.readRate();
    @SuppressWarnings("clinit:uninitialized-read")
    static final int RATE = Integer.parseInt("1");
}

// clinit-lint: ignore[uninitialized-read]
class Limits {
    static final int TOTAL = Reader.readLimit();
    static final int LIMIT = Integer.parseInt("1");
}

class Units {
    static final int TOTAL = Reader.readUnits();
    @SuppressWarnings("clinit:uninitialized-read")
    static final int WIDTH = Integer.parseInt("1");
    static final int HEIGHT = Integer.parseInt("1");
}
