package java.rtscope;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.zip.CRC32;

/** A class that takes the place of the original while one test runs. No file of the project changes for it. */
final class Mutant {
    /** Null while a test runs without a mutant. */
    private static volatile Mutant current;

    private final String name;
    private final int originalChecksum;
    private final byte[] mutated;

    private Mutant(DataInputStream in) throws IOException {
        name = new String(Agent.bytes(in), StandardCharsets.UTF_8);
        originalChecksum = in.readInt();
        mutated = Agent.bytes(in);
    }

    /** Reads the mutant for the next test. The file is null if that has none. */
    static void use(String file) throws IOException {
        current = file == null
                ? null
                : new Mutant(new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(Paths.get(file)))));
    }

    /** The name is the JVM's, such as a/B. */
    static boolean isOf(String name) {
        Mutant mutant = current;
        return mutant != null && mutant.name.equals(name);
    }

    /** Returns the mutated class if this is its original, and otherwise null. */
    static byte[] insteadOf(String name, byte[] original) {
        Mutant mutant = current;
        if (mutant == null || !mutant.name.equals(name)) {
            return null;
        }
        CRC32 checksum = new CRC32();
        checksum.update(original);
        return (int) checksum.getValue() == mutant.originalChecksum ? mutant.mutated : null;
    }
}
