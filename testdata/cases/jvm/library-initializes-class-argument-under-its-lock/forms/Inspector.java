package forms;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class Inspector {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();

    public static synchronized Object get(Class<?> type, Object instance) throws Exception {
        SEEN.add(type);
        Class.forName(type.getName(), false, type.getClassLoader());
        return type.getFields()[0].get(instance);
    }
}
