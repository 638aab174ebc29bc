import io.netty.util.concurrent.FastThreadLocal;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;

/** A Log4j appender that keeps a buffer in one of Netty's thread-local variables. */
public final class BufferAppender extends AbstractAppender {
  private final FastThreadLocal<String> lastMessage = new FastThreadLocal<>();

  public BufferAppender() {
    super("buffer", null, null, true, null);
  }

  @Override
  public void append(LogEvent event) {
    lastMessage.set(event.getMessage().getFormattedMessage());
  }
}
