class Theme {
    static final Object BUTTON = new Button();
    static final String COLOR = "red".trim();

    static String getColor() {
        return COLOR == null ? "none" : COLOR;
    }
}

class Button {
    static final String COLOR = Theme.getColor();
}

class Console {
    static final Object DEVICE = new Device();
    static final StringBuilder OUTPUT = new StringBuilder();
}

class Device {
    static {
        if (Console.OUTPUT != null) Thread.yield();
    }
}

class Cache {
    static final Object CLIENT = new Client();
    static Object instance;

    static {
        if (instance == null) instance = new Object();
    }

    static Object getInstance() {
        if (instance == null) instance = new Object();
        return instance;
    }
}

class Client {
    static final Object CACHE = Cache.getInstance();
}
