import java.io.*;
import java.util.Properties;

public class Settings {
    static final Properties ALL = new Properties();
    static {
        try (Reader in = new BufferedReader(new FileReader("app.conf"))) {
            ALL.load(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
