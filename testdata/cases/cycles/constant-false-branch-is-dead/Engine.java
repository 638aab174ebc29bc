public class Engine {
    static final boolean TRACE = false;
    static {
        if (TRACE) {
            Tracer.note();
        }
    }
    static int id() {
        return 1;
    }
}

class Tracer {
    static final int ID = Engine.id();
    static void note() {}
}
