package pool;

import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;

public class SlotAppender extends AbstractAppender {
    private final int slot = Slots.allocate();
    private final int ticket = Tickets.allocate();

    public SlotAppender() {
        super("slots", null, null, true, null);
    }

    @Override
    public void append(LogEvent event) {
        System.out.println(slot + " " + ticket + " " + Clock.tick());
    }
}
