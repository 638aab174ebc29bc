package forms;

import java.lang.reflect.Constructor;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class Released {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();

    public static Object get(Class<?> type) throws Exception {
        Constructor<?> constructor;
        SEEN.add(type);
        synchronized (Released.class) {
            constructor = type.getConstructor();
        }
        return constructor.newInstance();
    }
}
