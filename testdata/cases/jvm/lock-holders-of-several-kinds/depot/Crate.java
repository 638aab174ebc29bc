package depot;

public class Crate {
    public static final int ID = Registry.INSTANCE.register();
}
