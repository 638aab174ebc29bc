import java.security.SecureRandom;
import javax.crypto.spec.SecretKeySpec;

public class Signer {
    static final SecretKeySpec KEY;
    static {
        byte[] raw = new byte[16];
        new SecureRandom().nextBytes(raw);
        KEY = new SecretKeySpec(raw, "AES");
    }
}
