package shop;

import lombok.Getter;

public class FlatTariff extends Tariff {
    @Getter private static final Object standard = new Object();
}
