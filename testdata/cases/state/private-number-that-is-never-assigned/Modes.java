class Modes {
    private static int fixed = 1;
    private static int stepped = 1;

    static void step() {
        ++Modes.stepped;
    }

    static boolean isFixedOn() {
        return fixed >= 2;
    }

    static boolean isSteppedOn() {
        return stepped >= 2;
    }
}

class Fixed {
    static {
        if (Modes.isFixedOn()) new Thread().start();
    }
}

class Stepped {
    static {
        if (Modes.isSteppedOn()) new Thread().start();
    }
}
