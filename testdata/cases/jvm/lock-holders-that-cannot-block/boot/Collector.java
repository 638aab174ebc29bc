package boot;

public class Collector {
    static {
        Table.add("collector", new Entry());
    }

    public static void log() {}
}
