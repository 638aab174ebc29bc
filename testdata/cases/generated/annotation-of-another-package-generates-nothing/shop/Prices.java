package shop;

import lombok.experimental.*;
import shop.Markers.UtilityClass;

@UtilityClass
public class Prices {
    public final Object base = Taxes.RATE;
}
