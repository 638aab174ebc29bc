public class Grid {
    static {
        assert Checks.isSound();
    }
    static int size() {
        return 1;
    }
}

class Checks {
    static final int SIZE = Grid.size();
    static boolean isSound() {
        return true;
    }
}
