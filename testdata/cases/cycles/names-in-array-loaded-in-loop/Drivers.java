public class Drivers {
    private static final String[] NAMES = {"Missing", "Sqlite"};
    static {
        for (String name : NAMES) {
            load(name);
        }
    }
    static void load(String name) {
        try {
            Class.forName(name);
        } catch (ClassNotFoundException e) {
            return;
        }
    }
    static void register() {}
}

class Sqlite {
    static {
        Drivers.register();
    }
}
