package pool;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

public class Slots {
    private static final Logger LOG = LogManager.getLogger(Slots.class);
    private static final AtomicInteger NEXT = new AtomicInteger();

    public static int allocate() {
        return NEXT.getAndIncrement();
    }
}
