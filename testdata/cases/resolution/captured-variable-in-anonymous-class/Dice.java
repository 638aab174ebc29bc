import java.util.Random;
import java.util.function.IntSupplier;

public class Dice {
    static final IntSupplier ROLL = make();
    static IntSupplier make() {
        Random source = new Random();
        return new IntSupplier() {
            public int getAsInt() {
                return source.nextInt(6);
            }
        };
    }
}
