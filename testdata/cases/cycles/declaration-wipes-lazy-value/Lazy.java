import java.util.ArrayList;
import java.util.List;

enum Wiped {
    ONE;

    static List<Wiped> all = null;

    Wiped() {
        add(this);
    }

    static void add(Wiped constant) {
        if (all == null) all = new ArrayList<>();
        all.add(constant);
    }
}

enum Kept {
    ONE;

    static List<Kept> all;

    Kept() {
        add(this);
    }

    static void add(Kept constant) {
        if (all == null) all = new ArrayList<>();
        all.add(constant);
    }
}
