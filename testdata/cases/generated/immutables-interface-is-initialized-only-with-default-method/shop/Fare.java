package shop;

import org.immutables.value.Value;

@Value.Immutable(singleton = true)
public interface Fare {
    Fare STANDARD = ImmutableFare.of();

    @Value.Default
    default int cents() {
        return 250;
    }
}
