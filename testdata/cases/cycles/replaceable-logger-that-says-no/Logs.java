class Log {
    static volatile Log quiet = new Log();
    static volatile Log chatty = new Chatty();

    boolean wantsLocation() {
        return false;
    }

    private static class Chatty extends Log {
        boolean wantsLocation() {
            return true;
        }
    }
}

class Locator {
    static {
        if (Log.quiet.wantsLocation()) System.out.println(Locator.instance);
    }

    static final Locator instance = new Locator();
}

class Tracer {
    static {
        if (Log.chatty.wantsLocation()) System.out.println(Tracer.instance);
    }

    static final Tracer instance = new Tracer();
}
