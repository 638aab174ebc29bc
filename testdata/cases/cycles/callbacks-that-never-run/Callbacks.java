import java.util.List;
import java.util.Objects;
import java.util.Optional;

class Present {
    static final String A = Optional.ofNullable("en").orElseGet(() -> Present.later);
    static final String B = Objects.requireNonNullElseGet("en", () -> Present.later);
    static String later = "fr".trim();
}

class Empty {
    static {
        List.<String>of().forEach(name -> Empty.later.concat(name));
        List.<String>of().stream().map(name -> Empty.later + name).toList();
        Optional.<String>empty().ifPresent(name -> Empty.later.concat(name));
    }

    static String later = "fr".trim();
}

class Unsure {
    static final String A = Optional.ofNullable(System.getenv("LANG")).orElseGet(() -> Unsure.later);
    static String later = "fr".trim();
}

class Absent {
    static final String A = Optional.<String>empty().orElseGet(() -> Absent.later);
    static String later = "fr".trim();
}

class Filled {
    static {
        List.of("en").forEach(name -> Filled.later.concat(name));
    }

    static String later = "fr".trim();
}
