class Reader {
    static int readRate() {
        return Rates.RATE;
    }

    static int readLimit() {
        return Limits.LIMIT;
    }

    static int readUnits() {
        return Units.WIDTH * Units.HEIGHT;
    }
}
