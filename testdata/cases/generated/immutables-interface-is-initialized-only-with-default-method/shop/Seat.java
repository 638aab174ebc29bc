package shop;

import org.immutables.value.Value;

@Value.Immutable
public interface Seat {
    Seat FIRST = ImmutableSeat.builder().row(1).build();

    int row();
}
