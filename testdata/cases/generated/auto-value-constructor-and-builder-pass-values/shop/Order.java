package shop;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import java.util.Random;

@AutoValue
public abstract class Order {
    public abstract Object getName();

    public abstract Optional<Random> getNote();

    public abstract Builder toBuilder();

    public static Builder builder() {
        return new AutoValue_Order.Builder();
    }

    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder setName(Object name);

        public abstract Builder setNote(Random note);

        public abstract Order build();
    }
}
