public class Rules {
    static final Check ANY = text -> true;
    static int count() {
        return 1;
    }
}

interface Check {
    int COUNT = Rules.count();
    boolean test(String text);
    default boolean fails(String text) {
        return !test(text);
    }
}
