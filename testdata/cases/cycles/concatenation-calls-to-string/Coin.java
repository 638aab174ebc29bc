public class Coin {
    static final String LABEL = "one " + new Coin();
    static final StringBuilder UNIT = new StringBuilder("cent");
    public String toString() {
        return UNIT.toString();
    }
}
