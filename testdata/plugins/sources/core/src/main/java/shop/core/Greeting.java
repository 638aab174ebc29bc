package shop.core;

public final class Greeting {
    public static String format(int token) {
        return "Your token is " + token;
    }
}
