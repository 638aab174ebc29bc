package shop;

import java.util.*;
import org.immutables.value.Value;

@Value.Immutable
public abstract class AbstractOrder {
    @Value.Parameter
    public abstract Object getName();

    public abstract List<Object> items();

    public abstract Map<String, Object> labels();

    public abstract Optional<Random> note();

    @Value.Default
    public Object source() {
        return new Random();
    }
}
