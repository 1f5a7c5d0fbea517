import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Copies class files out of the running JDK. Arguments: a folder, then the names of classes. */
public final class DumpClasses {
    private DumpClasses() {}

    public static void main(String[] arguments) throws Exception {
        for (int i = 1; i < arguments.length; i++) {
            Path target = Paths.get(arguments[0], Integer.toString(i - 1));
            try (InputStream in = ClassLoader.getSystemResourceAsStream(arguments[i] + ".class")) {
                if (in != null) {
                    Files.copy(in, target);
                }
            }
        }
    }
}
