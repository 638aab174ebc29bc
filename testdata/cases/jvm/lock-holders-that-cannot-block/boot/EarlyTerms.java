package boot;

public class EarlyTerms {
    static {
        Early.start();
    }

    static void load() {}
}
