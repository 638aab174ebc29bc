import java.util.Random;

public class Deck {
    static final Deck.Hand HAND = new Deck().new Hand();
    final Random source = new Random();
    class Hand {
        int draw() {
            return source.nextInt();
        }
    }
}
