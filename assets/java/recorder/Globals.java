package java.rtscope;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** The state of the JVM that a class loader does not isolate, as it was before a test. */
final class Globals {
    /** Time for a thread that is already ending, such as a timeout's, to be gone. */
    private static final long THREAD_GRACE_MILLIS = 20;

    static volatile boolean canEmptyRegistries;

    private final Properties properties = (Properties) System.getProperties().clone();
    private final Locale locale = Locale.getDefault();
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final TimeZone timeZone = TimeZone.getDefault();
    private final InputStream in = System.in;
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
    private final String threadName = Thread.currentThread().getName();
    private final ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
    @SuppressWarnings("removal")
    private final Object securityManager = System.getSecurityManager();
    private final Set<Thread> threads = Thread.getAllStackTraces().keySet();

    /** Puts back what can be put back, and marks the JVM as spoiled by the rest. */
    @SuppressWarnings("removal")
    void restore() throws InterruptedException {
        Thread.interrupted();
        if (System.getSecurityManager() != securityManager) {
            Recorder.spoil("a security manager was left in place");
            return;
        }
        checkPlatformProperties();
        checkThreads();
        if (Recorder.spoiled() != null) {
            return;
        }
        System.setProperties((Properties) properties.clone());
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        Locale.setDefault(Locale.Category.FORMAT, formatLocale);
        TimeZone.setDefault(timeZone);
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        Thread.setDefaultUncaughtExceptionHandler(handler);
        Thread.currentThread().setName(threadName);
        Thread.currentThread().setContextClassLoader(contextLoader);
        if (canEmptyRegistries) {
            Registries.empty();
        }
    }

    /** The JDK reads many of its own properties once, so putting them back is not enough. */
    private void checkPlatformProperties() {
        Set<String> keys = new HashSet<>(properties.stringPropertyNames());
        keys.addAll(System.getProperties().stringPropertyNames());
        for (String key : keys) {
            if (!Objects.equals(properties.getProperty(key), System.getProperty(key))
                    && key.matches("(java|javax|sun|jdk|com\\.sun|user|file|line|https?)\\..*")) {
                Recorder.spoil("the property " + key + " was changed");
            }
        }
    }

    /** A thread that lives on would have its work charged to the next test. */
    private void checkThreads() throws InterruptedException {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            // The JDK starts helpers of its own in the topmost group, and they run none of the subject.
            ThreadGroup group = thread.getThreadGroup();
            boolean isPlatforms = group != null && group.getParent() == null && thread.isDaemon();
            if (!threads.contains(thread) && !isPlatforms && Recorder.spoiled() == null) {
                thread.join(THREAD_GRACE_MILLIS);
                if (thread.isAlive()) {
                    Recorder.spoil("the thread " + thread.getName() + " is still running");
                }
            }
        }
    }
}
