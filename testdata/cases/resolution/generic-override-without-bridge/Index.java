import java.util.*;

public class Index {
    static final List<String> WORDS = new ArrayList<>(List.of("b", "a"));
    static {
        WORDS.sort(new Comparator<String>() {
            public int compare(String a, String b) {
                return Collation.rank(a);
            }
        });
    }
    static int size() {
        return 2;
    }
}

class Collation {
    static final int SIZE = Index.size();
    static int rank(String word) {
        return 0;
    }
}
