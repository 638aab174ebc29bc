package shop;

public class LateFee extends FlatFee {}
