public class Paper {
    static {
        Object force = Sizes.A4;
    }
    static class Sizes {
        static final Paper A4 = new Paper();
    }
}
