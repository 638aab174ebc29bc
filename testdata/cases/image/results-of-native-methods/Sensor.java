class Sensor {
    static final long DEVICE = open();

    static native long open();

    static native int channels();

    static class Limits {
        static final int CHANNELS = channels();
    }

    static class Later {
        static final java.util.function.LongSupplier DEVICE = Sensor::open;
    }
}
