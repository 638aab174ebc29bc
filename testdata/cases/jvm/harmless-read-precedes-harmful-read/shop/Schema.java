package shop;

public class Schema {
    static final Schema DURATION = parse(System.getenv("DURATION"));
    static final Schema TIMEOUT = parse(System.getenv("TIMEOUT"));

    Schema nested;

    private static Schema parse(String text) {
        Schema schema = new Schema();
        if (text.contains("duration")) {
            schema.nested = DURATION;
        }
        return schema;
    }
}
