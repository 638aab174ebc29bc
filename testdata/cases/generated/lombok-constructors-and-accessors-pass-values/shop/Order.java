package shop;

import lombok.*;

@Data
public class Order {
    private final Object source;
    @NonNull private Object name;
    private Object hidden = "unused", note;

    public Object getHidden() {
        return "hidden";
    }
}
