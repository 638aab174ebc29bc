import java.util.Random;

class Coin {
    @SuppressWarnings("ClassInitializationDeadlock")
    static final Coin PENNY = new Penny();
}

class Penny extends Coin {}

@SuppressWarnings("java:S2390")
class Note {
    static final Note FIVER = new Fiver();
    static final Random SERIALS = new Random();
}

class Fiver extends Note {}

class Stamp {
    //noinspection StaticInitializerReferencesSubClass
    static final Stamp FIRST = new FirstClass();
}

class FirstClass extends Stamp {}

class Buyer {
    static Object peer = Seller.open();

    static Object open() {
        return new Object();
    }
}

class Seller {
    @SuppressWarnings("clinit:init-deadlock")
    static Object peer = Buyer.open();

    static Object open() {
        return new Object();
    }
}

@SuppressWarnings("unchecked")
class Token {
    static final Token CHIP = new Chip();
}

class Chip extends Token {}

@SuppressWarnings("ClassInitializationDeadlock")
class Harmless {}
