import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

@Shapes.Marked(value = {"a", "b"}, type = int[].class, state = Thread.State.NEW)
public class Shapes<T extends Number> extends ArrayList<T> implements Supplier<String> {
    static final String GREETING = "grüß \uD83D\uDE00";
    final int perInstance = 1;

    @interface Marked {
        String[] value();

        Class<?> type();

        Thread.State state();
    }

    record Point(int x) {}

    class Inner {
        Inner(List<T> hiddenOuter) {}

        void take(T boundedByOuter) {}
    }

    @Override
    public String get() {
        return new Object() {}.toString();
    }

    <U extends V, V extends T> U[] generic(U value, List<? super V> list) {
        return null;
    }

    static Object constructs() {
        Object made = new Object();
        return made;
    }

    static Object clones(int[] array) {
        return (Object[]) (Object) array.clone();
    }

    static Object primitiveClass() {
        return int.class;
    }

    static void asserts() {
        assert false;
    }

    static Supplier<Object> constructorReference() {
        return Object::new;
    }

    static int polymorphic(MethodHandle handle) throws Throwable {
        return (int) handle.invokeExact();
    }

    static void locks(Object lock) {
        synchronized (lock) {
            lock.notify();
        }
    }

    static Object missing() {
        Absent.field = new Absent();
        return Absent.field;
    }
}

class Absent {
    static Object field;
}
