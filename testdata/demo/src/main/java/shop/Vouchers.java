package shop;

import java.security.SecureRandom;

public class Vouchers {
    private static final long SECRET = drawSecret();

    private static long drawSecret() {
        return new SecureRandom().nextLong();
    }

    public static String codeFor(long order) {
        return Long.toHexString(order ^ SECRET);
    }
}
