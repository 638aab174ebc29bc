package forms;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class PerInstance {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();

    public synchronized Object get(Class<?> type) throws Exception {
        SEEN.add(type);
        return type.getConstructor().newInstance();
    }
}
