package forms;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class Preloaded {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();

    public static Object get(Class<?> type) throws Exception {
        preload(type);
        SEEN.add(type);
        synchronized (Preloaded.class) {
            return type.getConstructor().newInstance();
        }
    }

    private static void preload(Class<?> type) throws Exception {
        Class.forName(type.getName());
    }
}
