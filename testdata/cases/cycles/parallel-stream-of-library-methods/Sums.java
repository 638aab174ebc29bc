import java.util.stream.IntStream;

public class Sums {
    static final int TOTAL = IntStream.range(0, 100_000).parallel().map(Math::abs).reduce(0, Integer::sum);
}
