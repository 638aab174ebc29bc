import java.util.*;

public class Shop {
    static final List<Map<String, Long>> PRICES = List.of(Map.of("tea", 3L));
    static final String LABEL;
    static {
        var price = PRICES.get(0).get("tea");
        LABEL = Text.of(price);
    }
    static int rate() {
        return 7;
    }
}

class Text {
    static String of(Object any) {
        return "";
    }
    static String of(Long cents) {
        return Tax.add(cents);
    }
}

class Tax {
    static final int RATE = Shop.rate();
    static String add(long cents) {
        return "" + cents;
    }
}
