package depot;

public class Locks {
    public static final Object YARD = new Object();
}
