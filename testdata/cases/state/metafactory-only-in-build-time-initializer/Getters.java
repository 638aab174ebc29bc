import java.lang.invoke.*;

public class Getters {
    static {
        spin();
    }
    private static void spin() {
        try {
            LambdaMetafactory.metafactory(null, "get", null, null, null, null);
        } catch (LambdaConversionException e) {
            throw new IllegalStateException(e);
        }
    }
}
