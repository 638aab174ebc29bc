package shop;

import java.util.*;

class Built {
    static final Object VALUE = ImmutableOrder.builder().name(new Random()).source("a").build().getName();
}

class DefaultUsed {
    static final Object VALUE = ImmutableOrder.of("a");
}

class Element {
    static final Object VALUE = ImmutableOrder.builder().name("a").source("a").addItems(new Random()).build();
}

class MapValue {
    static final Object VALUE = ImmutableOrder.builder().name("a").source("a").putLabels("a", new Random()).build();
}

class Wither {
    static final Object VALUE = ImmutableOrder.of("a").withSource("a").withNote(new Random());
}

class Styled {
    static final Object VALUE = new AbstractTicket.Builder().setCode(new Random()).build();
}

class Nested {
    static final Object VALUE = ImmutableShapes.Dot.builder().color(new Shapes.Color(new Random())).build().color().source();
}

class DefaultReplaced {
    static final Object VALUE = ImmutableOrder.builder().name("a").source("a").build();
}

class OtherAttribute {
    static final Object VALUE = ImmutableOrder.builder().name("a").source(new Random()).build().getName();
}
