package shop;

import lombok.Getter;

public class Tariff {
    @Getter(lazy = true)
    private static final Tariff standard = new FlatTariff();
}
