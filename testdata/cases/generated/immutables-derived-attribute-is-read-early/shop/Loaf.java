package shop;

import java.util.List;
import org.immutables.value.Value;

@Value.Immutable
public abstract class Loaf {
    public static final Loaf HOUSE = ImmutableLoaf.builder().build();
    private static final List<String> BASICS = List.of("flour", "water");

    @Value.Derived
    public int ingredientCount() {
        return BASICS.size();
    }
}
