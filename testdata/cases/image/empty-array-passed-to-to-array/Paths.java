import java.util.List;

class Paths {
    static final String[] NONE = {};

    static {
        System.out.println(List.of(System.getenv("HOME")).toArray(NONE));
    }

    static class Filled {
        static final String[] ONE = new String[1];

        static {
            List.of(System.getenv("HOME")).toArray(ONE);
        }
    }
}
