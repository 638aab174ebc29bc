public class Os {
    static final String LINE_END = System.getProperty("line.separator");
}
