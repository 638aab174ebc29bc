package depot;

public class Pallet {
    public static int width;

    static {
        synchronized (Locks.YARD) {
            width = 80;
        }
    }
}
