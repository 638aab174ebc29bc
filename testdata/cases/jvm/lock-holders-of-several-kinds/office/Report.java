package office;

import depot.Locks;
import depot.Pallet;

public class Report {
    public static int getWidth() {
        synchronized (Locks.YARD) {
            return Pallet.width;
        }
    }
}
