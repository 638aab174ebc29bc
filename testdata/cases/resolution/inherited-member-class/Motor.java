public class Motor extends Base {
    static final Object MAIN = new Part();
    static int count() {
        return 1;
    }
}

class Base {
    static class Part {
        static final int COUNT = Motor.count();
    }
}

class Part {}
