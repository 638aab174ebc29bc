package shop;

import java.util.*;

class Created {
    static final Object VALUE = Shapes.Dot.create(new Random(), "a").source();
}

class Built {
    static final Object VALUE = Order.builder().setName(new Random()).build().getName();
}

class Wrapped {
    static final Object VALUE = Order.builder().setName("a").setNote(new Random()).build();
}

class Copied {
    static final Object VALUE = Order.builder().setName(new Random()).build().toBuilder().build();
}

class OtherProperty {
    static final Object VALUE = Shapes.Dot.create(new Random(), "a").name();
}

class OtherBuiltProperty {
    static final Object VALUE = Order.builder().setName("a").setNote(new Random()).build().getName();
}
