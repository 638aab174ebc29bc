import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

record Item(String id) {}

class Names {
    static final Set<String> KEYS = Set.copyOf(Map.of("a", new Item("a")).keySet());
    static final Map<String, String> IDS = Stream.of(new Item("b")).collect(Collectors.toMap(Item::id, Item::id));
}

class Items {
    static final Map<String, Item> ALL = Stream.of(new Item("b")).collect(Collectors.toMap(Item::id, item -> item));
}
