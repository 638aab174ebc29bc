package app;

import shop.\u0050rice;

public class Discount extends Price {}
