package shop;

import java.util.*;

class Setter {
    static final Object VALUE = Order.builder().name(new Random()).source("a").build().getName();
}

class DefaultUsed {
    static final Object VALUE = Order.builder().build();
}

class Element {
    static final Object VALUE = Order.builder().source("a").entry(new Random()).build();
}

class MapValue {
    static final Object VALUE = Order.builder().source("a").label("a", new Random()).build();
}

class Copied {
    static final Object VALUE = Order.builder().name(new Random()).source("a").build().toBuilder().build().getName();
}

class Custom {
    static final Object VALUE = Order.builder().source("a").shuffled().build().getName();
}

class Inherited {
    static final Object VALUE = Car.builder().engine(new Random()).wheels(4).build();
}

class FromMethod {
    static final Object VALUE = Tickets.create().withCode(new Random()).issue();
}

class DefaultReplaced {
    static final Object VALUE = Order.builder().source("a").build();
}

class OtherField {
    static final Object VALUE = Car.builder().engine(new Random()).wheels(4).build().getWheels();
}
