package shop;

public class FlatTariff extends Tariff {}
