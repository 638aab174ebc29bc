package pool;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

public class Tickets {
    private static final AtomicInteger NEXT = new AtomicInteger();
    private static final Logger LOG = LogManager.getLogger(Tickets.class);

    public static int allocate() {
        return NEXT.getAndIncrement();
    }
}
