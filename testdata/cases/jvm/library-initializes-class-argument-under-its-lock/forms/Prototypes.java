package forms;

import java.util.HashMap;
import java.util.Map;

public class Prototypes {
    private static final Map<Class<?>, Object> CACHE = new HashMap<>();

    public static Object get(Class<?> type) throws Exception {
        synchronized (CACHE) {
            if (!CACHE.containsKey(type)) {
                CACHE.put(type, create(type));
            }
            return CACHE.get(type);
        }
    }

    private static Object create(Class<?> type) throws Exception {
        return type.getConstructor().newInstance();
    }
}
