package mint;

class Coin {
    static final int FIRST = Ledger.next();
}
