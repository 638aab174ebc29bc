package forms;

import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

public class Options {
    private static final Set<Class<?>> SEEN = ConcurrentHashMap.newKeySet();
    private static final Lock LOCK = new ReentrantLock();

    public static Object get(Class<?> type) throws Exception {
        return read(type);
    }

    private static Object read(Class<?> type) throws Exception {
        LOCK.lock();
        try {
            SEEN.add(type);
            for (Field field : type.getFields()) {
                if (field.getName().equals("OPTIONS")) {
                    return field.get(null);
                }
            }
            return null;
        } finally {
            LOCK.unlock();
        }
    }
}
