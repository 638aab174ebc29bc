public class Engine {
    static final int SIZE = size(false);
    static int size(boolean traced) {
        return traced ? Tracer.size() : 4;
    }
}

class Tracer {
    static final int ID = Engine.size(false);
    static int size() {
        return 1;
    }
}
