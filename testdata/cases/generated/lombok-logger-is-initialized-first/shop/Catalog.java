package shop;

import lombok.extern.java.Log;

@Log
public class Catalog {
    static final Catalog EMPTY = new Catalog();

    Catalog() {
        log.fine("created");
    }
}
