package shop;

import java.util.function.Supplier;

public class Shop {
    public Object getPrice() {
        return createPrice();
    }

    private Object createPrice() {
        return Prices.create();
    }

    public Supplier<Object> getTaxes() {
        return new Taxes();
    }

    public Supplier<Object> getTips() {
        return FlatTip::new;
    }

    public Object getToll() {
        return Tolls.STANDARD;
    }

    public Object getFine(boolean isLate) {
        if (isLate) Fine.load();
        return new FlatFine();
    }
}

class Prices {
    static Object create() {
        return new FlatPrice();
    }
}

class Taxes implements Supplier<Object> {
    public Object get() {
        return new FlatTax();
    }
}

class Tolls {
    static final Object STANDARD = create();

    private static Object create() {
        return new FlatToll();
    }
}

class RentController {
    Object handle() {
        return new FlatRent();
    }
}
