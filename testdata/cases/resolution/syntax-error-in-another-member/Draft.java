import java.util.Random;

public class Draft {
    static final Random SOURCE = new Random();
    static int half = ;
    void unfinished() {
        int count = ;
    }
}
