public class Routes {
    @SuppressWarnings("clinit:run-time-object")
    static final Stop FIRST = new Stop();

    static final Stop LAST = new Stop();
}

@SuppressWarnings("clinit:run-time-object")
class Depot {
    static final Stop FIRST = new Stop();
    static final Stop LAST = new Stop();
}

class Stop {}
