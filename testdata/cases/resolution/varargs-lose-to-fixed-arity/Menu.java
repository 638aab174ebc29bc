public class Menu {
    static final String TITLE = Join.all(1);
    static int size() {
        return 2;
    }
}

class Join {
    static String all(Object one) {
        return "";
    }
    static String all(int... many) {
        return Words.join();
    }
}

class Words {
    static final int SIZE = Menu.size();
    static String join() {
        return "";
    }
}
