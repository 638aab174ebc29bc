public class User {
    static final java.util.Random SHARED = Source.RANDOM;
}

class Source {
    static final java.util.Random RANDOM = new java.util.Random();
}
