public class Ticket {
    static final Ticket FIRST = new Ticket();
    static int next = 100;
    final int number = next++;
}
