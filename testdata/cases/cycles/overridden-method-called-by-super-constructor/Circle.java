public class Circle extends Shape {
    static final Circle UNIT = new Circle();
    static final double[] TABLE = new double[4];
    int corners() {
        return TABLE.length;
    }
}

abstract class Shape {
    final int count = corners();
    abstract int corners();
}
