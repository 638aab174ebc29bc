public class Port {
    static int number;
    static {
        try {
            number = Integer.parseInt("80");
        } catch (NumberFormatException e) {
            Alerts.raise();
        }
    }
    static int fallback() {
        return 1;
    }
}

class Alerts {
    static final int PORT = Port.fallback();
    static void raise() {}
}
