public class Probe {
    private static final String RAW = System.getenv("TOKEN");

    static {
        System.out.println(RAW);
    }
}
