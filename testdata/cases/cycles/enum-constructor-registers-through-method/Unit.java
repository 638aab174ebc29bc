import java.util.*;

public enum Unit {
    METRE, FOOT;
    private static final Map<String, Unit> ALL = new HashMap<>();
    Unit() {
        register(this);
    }
    static void register(Unit unit) {
        ALL.put(unit.name(), unit);
    }
}
