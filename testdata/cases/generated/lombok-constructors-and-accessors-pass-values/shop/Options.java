package shop;

import lombok.Getter;
import lombok.Setter;
import lombok.experimental.Accessors;

@Getter
@Setter
@Accessors(fluent = true, prefix = "m")
public class Options {
    private Object mSeed;
}
