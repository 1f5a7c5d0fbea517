package java.rtscope;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the recorder does differently when a test is one method of a class. */
final class SingleMethod {
    private static final String[] JUNIT = {"org.junit.", "junit.", "rtscope.junit."};
    private static final String[] JDK = {"java.", "jdk.", "sun."};

    /** The name of the method that is run alone, without its class. It is null for a whole class. */
    private static volatile String running;

    private SingleMethod() {}

    /** Records the test methods of each class. One that cannot be read has none, and so stays whole. */
    static void list(String[] classes, List<Framework> frameworks, ClassLoader loader) {
        for (String name : classes) {
            Map<String, Class<?>> methods = new LinkedHashMap<>();
            try {
                for (Framework framework : frameworks) {
                    methods.putAll(framework.methods(Class.forName(name, false, loader)));
                }
            } catch (Exception | LinkageError unreadable) {
                continue;
            }
            for (Map.Entry<String, Class<?>> method : methods.entrySet()) {
                Recorder.record("method", name, method.getKey(), method.getValue().getName());
            }
        }
    }

    /** Notes which test begins. {@code method} is named {@code Class#method}, or is null. */
    static void begin(Class<?> testClass, String method) {
        // On a stack, such a test could not be told from JUnit.
        boolean looksLikeJUnit = Callers.isIn(testClass.getName(), JUNIT) || Callers.isIn(testClass.getName(), JDK);
        running = method == null || looksLikeJUnit ? null : method.substring(method.indexOf('#') + 1);
        if (running != null) {
            recordScan(testClass);
        }
    }

    /**
     * Whether members are being listed by JUnit alone, which looks for the one method and its set-up.
     * If any other code is on the stack, that may look at every member.
     */
    static boolean isJUnitScanning() {
        if (running == null) {
            return false;
        }
        boolean isJUnit = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (Callers.isIn(frame.getClassName(), JUNIT)) {
                isJUnit = true;
            } else if (!Callers.isIn(frame.getClassName(), JDK)) {
                return false;
            }
        }
        return isJUnit;
    }

    /** Records that the test depends on the class's set-up, and on its methods of the test's name. */
    static void recordScan(Class<?> type) {
        String method = running;
        if (method != null) {
            Recorder.record("set-up", type.getName());
            Recorder.record("member", type.getName(), method);
        }
    }
}
