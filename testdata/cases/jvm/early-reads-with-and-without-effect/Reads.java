import java.util.logging.Level;
import java.util.logging.Logger;

class Sentinel {
    static final Sentinel END = new Sentinel();
    Sentinel next = END;
}

class Logged {
    static final Logger LOGGER = Logger.getLogger("reads");
    static final Logged INSTANCE = new Logged();
    static final String NAME = "logged".trim();

    Logged() {
        LOGGER.log(Level.FINE, "created " + NAME);
    }
}

class Dropped {
    static final int SIZE = measure();
    static final String UNIT = "cm".trim();

    static int measure() {
        return scale(2, UNIT);
    }

    static int scale(int size, String unit) {
        return size * 10;
    }
}

class Sibling {
    static final Sibling FIRST = new Sibling();
    static final Sibling LAST = new Sibling(null);
    final Sibling next;

    Sibling() {
        next = LAST;
    }

    Sibling(Sibling next) {
        this.next = next;
    }
}

class Dereferenced {
    static final Dereferenced END = new Dereferenced();
    Dereferenced next;

    Dereferenced() {
        Dereferenced end = END;
        next = end;
        end.next = this;
    }
}

class Forwarded {
    static String label;
    static final int SIZE = measure();
    static final String UNIT = "cm".trim();

    static int measure() {
        return scale(2, UNIT);
    }

    static int scale(int size, String unit) {
        label = unit;
        return size * 10;
    }
}
