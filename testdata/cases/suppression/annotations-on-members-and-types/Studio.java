import java.util.Random;

public class Studio {
    static class OnField {
        @SuppressWarnings({"unused", "clinit:build-time-random"})
        static final Random SOURCE = new Random();
    }

    @SuppressWarnings("clinit")
    static class OnType {
        static class Inner {
            static final Random SOURCE = new Random();
        }
    }

    @SuppressWarnings("clinit:image")
    static class ByGroup {
        static final Random SOURCE = new Random();
    }

    static class OtherRule {
        @SuppressWarnings("clinit:finalizer")
        static final Random SOURCE = new Random();
    }

    static class OtherMember {
        @SuppressWarnings("clinit:build-time-random")
        static int rolls;

        static final Random SOURCE = new Random();
    }
}
