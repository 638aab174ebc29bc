import java.nio.ByteBuffer;

public class Frames {
    static final ByteBuffer HEAD = ByteBuffer.allocate(4).put(ByteBuffer.allocateDirect(4));
    static final ByteBuffer NONE = ByteBuffer.allocateDirect(0);
}
