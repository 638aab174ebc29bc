import sun.misc.Unsafe;

public class Cell {
    static Unsafe memory;
    static final long BASE = memory.arrayBaseOffset(long[].class);
    static final long SECOND = BASE + 8;
}
