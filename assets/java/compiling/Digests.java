package rtscope.compiling;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Tells contents apart. */
public final class Digests {
    private Digests() {}

    public static String of(byte[] bytes) {
        try {
            return new BigInteger(1, MessageDigest.getInstance("MD5").digest(bytes)).toString();
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
