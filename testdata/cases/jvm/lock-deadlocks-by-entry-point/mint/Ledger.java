package mint;

public class Ledger {
    private static int serial;

    static synchronized int next() {
        return ++serial;
    }

    public static int getFirstCoin() {
        return Coin.FIRST;
    }

    public static synchronized int countCoins() {
        return serial - Coin.FIRST;
    }

    public static synchronized int countTokens() {
        return serial - Token.FIRST;
    }

    public static synchronized int countSeals() {
        return serial - Seal.FIRST;
    }

    static synchronized int countMedals() {
        return serial - Medal.FIRST;
    }

    private static class Seal {
        static final int FIRST = next();
    }
}
