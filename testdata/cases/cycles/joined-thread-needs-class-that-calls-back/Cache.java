public class Cache {
    static {
        Thread filler = new Thread(Filler::fill);
        filler.start();
        try {
            filler.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
    static int size() {
        return 4;
    }
}

class Filler {
    static final int SIZE = Cache.size();
    static void fill() {}
}
