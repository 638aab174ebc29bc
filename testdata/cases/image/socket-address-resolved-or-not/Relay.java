import java.net.InetSocketAddress;

class Relay {
    static final InetSocketAddress LOCAL = new InetSocketAddress(0);

    static class Remote {
        static final InetSocketAddress PEER = InetSocketAddress.createUnresolved("peer", 80);
    }
}
