import java.util.*;

public enum Unit {
    METRE, FOOT;
    Unit() {
        Holder.ALL.put(name(), this);
    }
    private static class Holder {
        static final Map<String, Unit> ALL = new HashMap<>();
    }
}
