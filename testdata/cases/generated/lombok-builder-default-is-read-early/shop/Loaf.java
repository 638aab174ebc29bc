package shop;

import java.util.List;
import lombok.Builder;

@Builder
public final class Loaf {
    public static final Loaf HOUSE = builder().build();
    private static final List<String> BASICS = List.of("flour", "water");

    @Builder.Default private final List<String> ingredients = BASICS;
}
