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
}

class Filler {
    static void fill() {}
}
