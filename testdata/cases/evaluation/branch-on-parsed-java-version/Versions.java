class Split {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = Integer.parseInt(VERSION.split("\\.")[0]) >= 9 ? null : new java.util.Random();
}

class Pattern {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = Integer.parseInt(System.getProperty("java.version").split("[._-]")[0]) >= 9 ? null : new java.util.Random();
}

class Replaced {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = Integer.parseInt(System.getProperty("java.version").replaceAll("\\..*", "")) >= 9 ? null : new java.util.Random();
}

class Matched {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = !VERSION.matches("1\\.[0-8]") ? null : new java.util.Random();
}

class Decimal {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = Double.parseDouble(VERSION) > 1.8 ? null : new java.util.Random();
}

class Future {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = Integer.parseInt(VERSION.split("\\.")[0]) >= 99 ? null : new java.util.Random();
}

class Possessive {
    static final String VERSION = System.getProperty("java.specification.version", "1.6");
    static final Object SOURCE = !VERSION.matches("[0-9]++5") ? null : new java.util.Random();
}
