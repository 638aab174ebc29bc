package shop;

import lombok.experimental.UtilityClass;

@UtilityClass
public class Taxes {
    public final Object RATE = new Object[] {Prices.BASE};
}
