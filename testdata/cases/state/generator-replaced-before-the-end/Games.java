import java.util.*;

public class Games {
    static Random scratch = new Random(1);
    static final int FIRST = scratch.nextInt();
    static {
        scratch = null;
    }
}
