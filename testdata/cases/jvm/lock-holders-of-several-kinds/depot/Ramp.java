package depot;

public class Ramp {
    public static final int NUMBER = Gate.open();
}
