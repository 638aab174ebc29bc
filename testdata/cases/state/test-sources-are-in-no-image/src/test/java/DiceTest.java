public class DiceTest {
    static final java.util.Random SOURCE = new java.util.Random();
    protected void finalize() {
        System.out.println("gone");
    }
}
