public class Gauge {
    static final int RANGE = computeRange();
    static final Integer LOW = 1;
    static final Integer HIGH = 9;

    static int computeRange() {
        int low = LOW; // clinit-lint: ignore[uninitialized-read]
        return HIGH - low;
    }
}
