import org.absent.Headers;

class Inlined {
    static final Inlined DEFAULT = new Inlined();
    static final String HEADER = Headers.ACCEPT + ": ";
    final String header = HEADER;
}

class Computed {
    static final Computed DEFAULT = new Computed();
    static final String HEADER = Headers.accept();
    final String header = HEADER;
}
