import sun.misc.Unsafe;

public class Cell {
    static Unsafe memory;
    int state;
    static final long STATE;
    static {
        long offset;
        try {
            offset = memory.objectFieldOffset(Cell.class.getDeclaredField("state"));
        } catch (NoSuchFieldException e) {
            offset = -1;
        }
        STATE = offset;
    }
}
