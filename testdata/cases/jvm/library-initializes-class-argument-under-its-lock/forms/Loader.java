package forms;

public class Loader {
    private static int count;

    public static synchronized Object load(Class<?> type) throws Exception {
        return type.getField("INSTANCE").get(null);
    }

    public static synchronized void announce(Class<?> type) {
        count++;
    }
}
