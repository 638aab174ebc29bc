import java.util.*;
import java.util.logging.Logger;

public class Banner {
    static final Logger LOG = Logger.getLogger("banner");
    static final List<String> LINES = new ArrayList<>();
    static {
        long start = System.nanoTime();
        LINES.add("hello");
        if (Boolean.getBoolean("verbose")) {
            LOG.info("took " + (System.nanoTime() - start) + new Random().nextInt());
        }
    }
    static final int WIDTH = LINES.size() > 1 ? 80 : 40;
}
