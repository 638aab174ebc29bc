package shop;

import java.util.logging.Logger;

public class Quota {
    static {
        describe();
    }

    static final int HALF = getHalf();
    static final int LIMIT = Integer.getInteger("limit", 10);

    private static void describe() {
        Logger.getGlobal().info("limit " + LIMIT);
    }

    private static int getHalf() {
        return LIMIT / 2;
    }
}
