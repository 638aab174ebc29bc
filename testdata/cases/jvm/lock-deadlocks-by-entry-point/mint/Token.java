package mint;

class Token {
    static final int FIRST = Ledger.next();
}
