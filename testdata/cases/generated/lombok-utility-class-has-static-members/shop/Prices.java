package shop;

import lombok.experimental.UtilityClass;
import lombok.val;

@UtilityClass
public class Prices {
    public final Object BASE = createBase();

    Object createBase() {
        val rates = new Rates();
        return rates.read();
    }

    class Rates {
        Object read() {
            return Taxes.RATE;
        }
    }
}
