package java.rtscope;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Called by the methods of EvoSuite's runtime that rtscope has patched. */
public final class EvoSuite {
    /** Whether the test is running without its scaffolding's classes, to see which it needs itself. */
    static volatile boolean isBare;

    private static final Map<String, byte[]> INSTRUMENTED = new ConcurrentHashMap<>();

    private EvoSuite() {}

    public static String[] scaffolded(String[] classes) {
        return isBare ? new String[0] : classes;
    }

    /** EvoSuite would instrument each class anew for each test, which is most of a test's time. */
    public static byte[] instrument(Object instrumentation, ClassLoader loader, String name, Object reader, boolean isTest)
            throws Throwable {
        byte[] bytes = isTest ? null : INSTRUMENTED.get(name);
        if (bytes == null) {
            Method transform = instrumentation.getClass()
                    .getMethod("transformBytes", ClassLoader.class, String.class, reader.getClass(), boolean.class);
            try {
                bytes = (byte[]) transform.invoke(instrumentation, loader, name, reader, isTest);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
            if (!isTest) {
                INSTRUMENTED.put(name, bytes);
            }
        }
        return bytes;
    }
}
