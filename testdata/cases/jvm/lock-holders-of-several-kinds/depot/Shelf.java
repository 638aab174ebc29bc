package depot;

public class Shelf {
    public static final int FIRST = Stock.add();
}
