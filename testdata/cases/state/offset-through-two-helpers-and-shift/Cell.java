import sun.misc.Unsafe;

public class Cell {
    static Unsafe memory;
    int state;
    static final long STATE = offset("state");
    static final int SHIFT = 31 - Integer.numberOfLeadingZeros(memory.arrayIndexScale(int[].class));
    static long offset(String name) {
        try {
            return lookUp(name);
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(e);
        }
    }
    static long lookUp(String name) throws NoSuchFieldException {
        return memory.objectFieldOffset(Cell.class.getDeclaredField(name));
    }
}
