import java.net.http.HttpClient;
import java.time.Duration;

public class Api {
    static final HttpClient CLIENT = HttpClient.newBuilder().connectTimeout(Duration.ofSeconds(1)).build();
}
