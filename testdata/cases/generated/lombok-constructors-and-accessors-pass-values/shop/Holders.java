package shop;

import java.util.*;

class Required {
    static final Object VALUE = new Order(new Random(), "a").getSource();
}

class Factory {
    static final Object VALUE = Pair.of(new Random(), "a").getLeft();
}

class Wither {
    static final Object VALUE = Pair.of((Object) "a", "b").withRight(new Random()).getRight();
}

class Fluent {
    static final Object VALUE = new Options().seed(new Random()).seed();
}

class Component {
    static final Object VALUE = new Point(1, null).withSource(new Random());
}

class Cause {
    static final Object VALUE = new Defaults(new Random());
}

class OtherField {
    static final Object VALUE = new Order(new Random(), "a").getName();
}

class OtherSide {
    static final Object VALUE = Pair.of(new Random(), "a").getRight();
}

class DeclaredGetter {
    static final Object VALUE = new Order("a", new Random()).getHidden();
}
