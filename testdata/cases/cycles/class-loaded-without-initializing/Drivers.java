public class Drivers {
    static {
        try {
            Class.forName("Sqlite", false, Drivers.class.getClassLoader());
            Drivers.class.getClassLoader().loadClass("Sqlite");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
    static void register() {}
}

class Sqlite {
    static {
        Drivers.register();
    }
}
