package forms;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class Internal {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();

    public static Object get() throws Exception {
        return create(StringBuilder.class);
    }

    private static synchronized Object create(Class<?> type) throws Exception {
        SEEN.add(type);
        return type.getConstructor().newInstance();
    }
}
