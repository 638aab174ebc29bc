package boot;

public final class Entry {
    void release() {
        Collector.log();
    }
}
