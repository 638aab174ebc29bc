public class Holder {
    static final Object A = new PartA();
    static final Object B = new PartB();
    static final Object C = new PartC();
    static final Object D = new PartD();
    static final Object E = new PartE();
    static final Object F = new PartF();
    static final Object G = new PartG();
    static final Object H = new PartH();
    static final Object I = new PartI();
    static final Object J = new PartJ();
    static final Object K = new PartK();
    static final Object L = new PartL();
}

class PartA {}

class PartB {}

class PartC {}

class PartD {}

class PartE {}

class PartF {}

class PartG {}

class PartH {}

class PartI {}

class PartJ {}

class PartK {}

class PartL {}
