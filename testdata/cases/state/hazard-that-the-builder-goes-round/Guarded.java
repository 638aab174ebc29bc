import java.util.Timer;

class Guarded {
    static final Timer TIMER = System.getProperty("org.graalvm.nativeimage.imagecode") == null ? new Timer() : null;
}

class Optional {
    static final Timer TIMER = System.getProperty("timer") == null ? new Timer() : null;
}
