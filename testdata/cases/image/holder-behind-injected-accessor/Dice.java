import java.util.Random;

@interface TargetClass {
    Class<?> value();
}

@interface InjectAccessors {
    Class<?> value();
}

public class Dice {
    static Random source;
}

@TargetClass(Dice.class)
final class Target_Dice {
    @InjectAccessors(Accessor.class)
    static Random source;

    private static final class Accessor {
        static Random get() {
            return Holder.SOURCE;
        }
    }

    private static final class Holder {
        static final Random SOURCE = new Random();
    }

    private static final class UnusedHolder {
        static final Random SOURCE = new Random();
    }
}
