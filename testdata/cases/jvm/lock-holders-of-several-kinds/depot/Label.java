package depot;

public class Label {
    public static final int FIRST = Stock.getCount();
}
