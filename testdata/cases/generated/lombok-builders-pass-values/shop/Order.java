package shop;

import java.util.List;
import java.util.Map;
import java.util.Random;
import lombok.Builder;
import lombok.Singular;
import lombok.Value;

@Value
@Builder(toBuilder = true)
public class Order {
    Object name;
    @Builder.Default Object source = new Random();
    @Singular List<Object> entries;
    @Singular Map<String, ? extends Object> labels;

    public static class OrderBuilder {
        public OrderBuilder shuffled() {
            this.name = new Random();
            return this;
        }
    }
}
