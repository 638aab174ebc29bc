package boot;

public class LateTerms {
    static {
        Late.start();
    }

    static void load() {}
}
