package shop;

public class Routes {
    public static Route create(int length) {
        return new AutoValue_Route(length);
    }
}
