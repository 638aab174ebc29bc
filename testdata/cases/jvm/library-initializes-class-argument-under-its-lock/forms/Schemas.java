package forms;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class Schemas {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();

    public static synchronized void load(Class<? extends Runnable> type) throws Exception {
        SEEN.add(type);
        Class.forName(type.getName(), true, type.getClassLoader());
    }
}
