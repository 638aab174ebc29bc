package boot;

import java.util.HashMap;
import java.util.Map;

public class Table {
    private static final Map<String, Entry> ENTRIES = new HashMap<>();

    public static void add(String name, Entry entry) {
        Collector.log();
        synchronized (ENTRIES) {
            ENTRIES.put(name, entry);
        }
    }

    public static void remove(String name) {
        synchronized (ENTRIES) {
            Entry entry = ENTRIES.get(name);
            if (entry == null) {
                throw new IllegalArgumentException(name);
            }
            entry.release();
        }
    }
}
