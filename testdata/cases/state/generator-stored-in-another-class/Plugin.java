import java.util.*;

public class Plugin {
    static {
        Registry.ALL.add(new Random());
    }
}

class Registry {
    static final List<Object> ALL = new ArrayList<>();
}
