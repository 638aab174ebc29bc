package shop;

import java.util.List;
import lombok.Builder;

@Builder
public final class Bun {
    public static final Bun HOUSE = builder().ingredients(List.of()).build();
    private static final List<String> BASICS = List.of("flour", "water");

    @Builder.Default private final List<String> ingredients = BASICS;
}
