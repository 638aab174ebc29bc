public class Credentials {
    private static final String RAW = System.getenv("TOKEN");
    public static final String TOKEN = RAW.trim();
}
