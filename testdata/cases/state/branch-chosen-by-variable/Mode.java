public class Mode {
    static final int LEVEL;
    static {
        if ("yes".equals(System.getenv("STRICT"))) {
            LEVEL = 2;
        } else {
            LEVEL = 1;
        }
    }
}
