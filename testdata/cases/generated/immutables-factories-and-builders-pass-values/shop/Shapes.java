package shop;

import org.immutables.value.Value;

@Value.Enclosing
public class Shapes {
    public record Color(Object source) {}

    @Value.Immutable
    public interface Dot {
        Color color();
    }
}
