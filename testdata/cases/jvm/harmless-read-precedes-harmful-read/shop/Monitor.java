package shop;

public class Monitor {
    static Monitor instance = restart();

    static Monitor restart() {
        if (instance != null) {
            instance.stop();
            instance = null;
        }
        return new Monitor();
    }

    void stop() {}
}
