package java.rtscope;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Called by the methods of EvoSuite's runtime that rtscope has patched. */
public final class EvoSuite {
    /** Whether the test is running without its scaffolding's classes, to see which it needs itself. */
    static volatile boolean isBare;

    /** The running test's own; null in a JVM that the test has to itself. */
    static volatile ClassLoader testLoader;

    private static final Map<String, byte[]> CLASS_FILES = new ConcurrentHashMap<>();
    private static final Map<String, byte[]> INSTRUMENTED = new ConcurrentHashMap<>();

    private EvoSuite() {}

    public static String[] scaffolded(String[] classes) {
        return isBare ? new String[0] : classes;
    }

    /** EvoSuite leaves some libraries, such as Commons Logging, to a loader that outlives the test. */
    public static Class<?> load(Object parent, String name) throws ClassNotFoundException {
        ClassLoader own = testLoader;
        return (own == null || Harness.provides(name) ? (ClassLoader) parent : own).loadClass(name);
    }

    /** Nothing is recorded of EvoSuite's reading a class file, and finding that out takes longer than the reading. */
    public static InputStream open(Object loader, String path) throws IOException {
        byte[] bytes = CLASS_FILES.get(path);
        if (bytes == null) {
            try (InputStream in = ((ClassLoader) loader).getResourceAsStream(path)) {
                if (in == null) {
                    return null;
                }
                ByteArrayOutputStream all = new ByteArrayOutputStream();
                byte[] part = new byte[8192];
                for (int count = in.read(part); count >= 0; count = in.read(part)) {
                    all.write(part, 0, count);
                }
                bytes = all.toByteArray();
            }
            CLASS_FILES.put(path, bytes);
        }
        byte[] mutated = Mutant.insteadOf(path.substring(0, Math.max(path.lastIndexOf('.'), 0)), bytes);
        return new ByteArrayInputStream(mutated == null ? bytes : mutated);
    }

    /** EvoSuite would instrument each class anew for each test, which is most of a test's time. */
    public static byte[] instrument(Object instrumentation, ClassLoader loader, String name, Object reader, boolean isTest)
            throws Throwable {
        boolean isUsedOnce = isTest || Mutant.isOf(name.replace('.', '/'));
        byte[] bytes = isUsedOnce ? null : INSTRUMENTED.get(name);
        if (bytes == null) {
            Method transform = instrumentation.getClass()
                    .getMethod("transformBytes", ClassLoader.class, String.class, reader.getClass(), boolean.class);
            try {
                bytes = (byte[]) transform.invoke(instrumentation, loader, name, reader, isTest);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
            if (!isUsedOnce) {
                INSTRUMENTED.put(name, bytes);
            }
        }
        return bytes;
    }
}
