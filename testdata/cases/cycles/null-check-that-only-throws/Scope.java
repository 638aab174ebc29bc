public class Scope {
    static final Scope FIRST = new Scope();
    static final Object LOCK = new Object();
    Scope() {
        if (LOCK == null) {
            throw new IllegalStateException();
        }
    }
}
