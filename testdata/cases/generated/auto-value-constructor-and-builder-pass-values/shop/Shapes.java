package shop;

import com.google.auto.value.AutoValue;

public class Shapes {
    @AutoValue
    public abstract static class Dot {
        static Dot create(Object source, String name) {
            return new AutoValue_Shapes_Dot(source, name);
        }

        abstract Object source();

        abstract String name();
    }
}
