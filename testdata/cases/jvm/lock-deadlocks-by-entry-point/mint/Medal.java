package mint;

public class Medal {
    static final int FIRST = Ledger.next();

    public static int count() {
        return Ledger.countMedals();
    }
}
