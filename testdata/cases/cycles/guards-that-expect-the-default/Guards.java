class Single {
    static final Single INSTANCE = new Single();

    private Single() {
        if (INSTANCE != null) throw new IllegalStateException();
    }
}

class Cached {
    static final Cached ZERO = of(0);

    static Cached of(int value) {
        return value == 0 && ZERO != null ? ZERO : new Cached();
    }
}

class Strict {
    static final Strict INSTANCE = new Strict();

    private Strict() {
        if (INSTANCE == null) throw new IllegalStateException();
    }
}
