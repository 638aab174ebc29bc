import java.util.*;

public class Games {
    static final Map<String, Game> ALL = new HashMap<>();
    static {
        ALL.computeIfAbsent("dice", name -> new Builder().source(new Random()).build());
    }
    record Game(Random source) {}
    static class Builder {
        Random source;
        Builder source(Random value) {
            source = value;
            return this;
        }
        Game build() {
            return new Game(source);
        }
    }
}
