package shop.batch;

import shop.core.Greeting;
import tokens.Tokens;

public final class Main {
    public static void main(String[] arguments) {
        System.out.println(Greeting.format(Tokens.next()));
    }
}
