public abstract class Codec {
    static final Codec DEFAULT = new Plain();
    public static final class Plain extends Codec {
        public static final int VERSION = 1;
        private Plain() {}
    }
}
