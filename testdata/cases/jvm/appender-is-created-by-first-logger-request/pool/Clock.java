package pool;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

public class Clock {
    private static final Logger LOG = LogManager.getLogger(Clock.class);
    private static final AtomicInteger TICKS;

    static {
        LOG.debug("starting");
        TICKS = new AtomicInteger();
    }

    public static int tick() {
        return TICKS.incrementAndGet();
    }
}
