public class Ticket {
    static final Ticket FIRST = new Ticket();
    static int issued;
    final int number = issued++;
}
