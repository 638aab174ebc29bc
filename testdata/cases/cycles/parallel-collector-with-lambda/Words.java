import java.util.*;
import java.util.stream.*;

public class Words {
    static final Map<Integer, List<Integer>> BY_DIGIT = IntStream.range(0, 100_000).boxed().toList().parallelStream().collect(Collectors.groupingBy(n -> n % 10));
}
