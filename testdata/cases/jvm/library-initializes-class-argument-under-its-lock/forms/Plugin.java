package forms;

public class Plugin {
    public static final Plugin INSTANCE = new Plugin();

    static {
        Loader.announce(Plugin.class);
    }
}
