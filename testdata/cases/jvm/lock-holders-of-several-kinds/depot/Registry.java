package depot;

public class Registry {
    public static final Registry INSTANCE = new Registry();
    private int count;

    public synchronized int register() {
        return ++count;
    }

    public synchronized int countSinceCrate() {
        return count - Crate.ID;
    }
}
