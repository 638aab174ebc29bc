public class Reaper {
    static {
        Thread.ofPlatform().daemon().start(() -> {});
    }
}
