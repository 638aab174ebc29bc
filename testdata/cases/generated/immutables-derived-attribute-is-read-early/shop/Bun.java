package shop;

import java.util.List;
import org.immutables.value.Value;

@Value.Immutable
public abstract class Bun {
    public static final Bun HOUSE = ImmutableBun.builder().build();
    private static final List<String> BASICS = List.of("flour", "water");

    @Value.Lazy
    public int ingredientCount() {
        return BASICS.size();
    }
}
