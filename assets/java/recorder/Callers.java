package java.rtscope;

/** Answers questions about who has called a hooked method of the JDK, by looking at the stack. */
final class Callers {
    private static final String RECORDER = "java.rtscope.";
    private static final String[] JDK = {"java.", "javax.", "sun.", "jdk.", "com.sun."};

    /** The parts of the JDK that hand what they read to their caller, and keep nothing of it. */
    private static final String[] FORGETFUL = {
        "java.io.", "java.nio.", "java.lang.", "java.net.URL", "java.util.", "java.sql.", "java.beans.",
        "java.security.AccessController", "java.security.KeyStore", "java.security.SecureClassLoader",
        "javax.xml.", "javax.tools.", "javax.script.", "javax.imageio.ImageIO", "javax.imageio.stream.",
        "sun.nio.", "sun.misc.", "sun.reflect.", "sun.net.www.protocol.", "sun.security.action.", "sun.instrument.",
        "jdk.internal.", "jdk.nio.", "com.sun.nio.", "com.sun.org.", "com.sun.xml.", "com.sun.tools.", "com.sun.beans.",
    };
    private static final String[] REMEMBERING = {"java.util.logging.", "java.util.prefs.", "java.util.Currency"};

    /** Code that reads class files only for their declarations and annotations. */
    private static final String[] SCANNERS = {
        "org.springframework.core.type.classreading.",
        "org.springframework.core.io.support.PathMatchingResourcePatternResolver",
        "org.springframework.context.annotation.ClassPathScanning",
        "org.springframework.orm.jpa.persistenceunit.",
        "org.hibernate.boot.archive.",
        "org.apache.catalina.startup.ContextConfig",
        "org.apache.tomcat.util.scan.",
        "org.junit.platform.commons.util.ClasspathScanner",
        "org.junit.platform.commons.util.DefaultClasspathScanner",
    };
    private static final String READS_LOCAL_NAMES = "org.springframework.core.LocalVariableTable";

    /** Code that looks at stacks and names only to report on a test. */
    private static final String[] REPORTERS = {
        RECORDER, "rtscope.", "junit.", "org.junit.", "org.opentest4j.", "org.testng.", "org.mockito.", "org.assertj.",
        "org.evosuite.",
    };

    private Callers() {}

    /** The stack without the recorder's frames at its top. It begins with the hooked method. */
    private static StackTraceElement[] stack() {
        StackTraceElement[] all = new Throwable().getStackTrace();
        int start = 0;
        while (start < all.length && all[start].getClassName().startsWith(RECORDER)) {
            start++;
        }
        return java.util.Arrays.copyOfRange(all, start, all.length);
    }

    /** The name of the class that called the hooked method. It is empty if the JVM itself did. */
    static String direct() {
        StackTraceElement[] stack = stack();
        return stack.length > 1 ? stack[1].getClassName() : "";
    }

    static boolean isJdk(String className) {
        return isIn(className, JDK) && !className.startsWith(RECORDER);
    }

    /** Whether the first caller outside the JDK is a test framework, or the recorder. */
    static boolean isReporter() {
        // Looking at a frame would otherwise ask this question again.
        boolean wasMuted = Recorder.mute();
        try {
            for (StackTraceElement frame : stack()) {
                if (!isJdk(frame.getClassName())) {
                    return isIn(frame.getClassName(), REPORTERS) && !Agent.isSubject(frame.getClassName());
                }
            }
            return false;
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    /** Whether the JDK reads for itself, and so may keep the answer for the life of the JVM. */
    static boolean mayKeepAnswer() {
        for (StackTraceElement frame : stack()) {
            String name = frame.getClassName();
            if (!isJdk(name)) {
                break;
            }
            if (!isIn(name, FORGETFUL) || isIn(name, REMEMBERING) || frame.getMethodName().equals("<clinit>")) {
                return true;
            }
        }
        return false;
    }

    /** Whether the innermost static initialiser that is running belongs to the JDK. */
    static boolean isJdkInitialising() {
        for (StackTraceElement frame : stack()) {
            if (frame.getMethodName().equals("<clinit>")) {
                return isJdk(frame.getClassName());
            }
        }
        return false;
    }

    /** Whether a class or a single resource is being fetched, which has an event of its own. */
    static boolean isLoading() {
        for (StackTraceElement frame : stack()) {
            if (frame.getMethodName().equals("findClass")
                    || frame.getMethodName().equals("loadClass")
                    || frame.getClassName().contains(".URLClassPath")
                    || frame.getClassName().startsWith("sun.net.www.protocol.jar.")) {
                return true;
            }
        }
        return false;
    }

    /** Says who reads compiled code: a {@code scanner}, or else the {@code test}, which may look at every byte. */
    static String readerOfCode() {
        for (StackTraceElement frame : stack()) {
            String name = frame.getClassName();
            if (Agent.isSubject(name) || name.startsWith(READS_LOCAL_NAMES)) {
                break;
            }
            if (isIn(name, SCANNERS)) {
                return "scanner";
            }
        }
        return "test";
    }

    static boolean isIn(String className, String... prefixes) {
        for (String prefix : prefixes) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
