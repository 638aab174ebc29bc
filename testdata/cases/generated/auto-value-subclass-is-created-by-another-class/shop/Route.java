package shop;

import com.google.auto.value.AutoValue;

@AutoValue
public abstract class Route {
    public static final Route EMPTY = new AutoValue_Route(0);

    public abstract int length();
}
