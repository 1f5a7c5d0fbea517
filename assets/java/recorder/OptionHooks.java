package java.rtscope;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;

/** Called on entry to the JDK's methods for system properties, the environment and the class path. */
public final class OptionHooks {
    private static final String[] CLASS_PATHS = {"java.class.path", "jdk.module.path", "surefire.test.class.path"};

    /** The properties and variables that are set and count only for the tests that read them. */
    private static final Set<String> GIVEN = new HashSet<>();

    private OptionHooks() {}

    static void prepare(Properties settings) {
        GIVEN.addAll(Arrays.asList(settings.getProperty("given", "").split("\n")));
    }

    public static void property(Object key, Object unused) {
        if (key != null) {
            if (Callers.isIn((String) key, CLASS_PATHS)) {
                classPath();
            }
            read("property", (String) key);
        }
    }

    public static void variable(Object name, Object unused) {
        if (name instanceof String) {
            read("variable", (String) name);
        }
    }

    private static void read(String event, String name) {
        if (!Recorder.isNews(event, name)) {
            CallPaths.observe(event, name);
        } else if (GIVEN.contains(name)) {
            Recorder.record(event, name);
            if (Callers.mayKeepAnswer()) {
                Recorder.spoil("the JDK read " + name);
            }
        } else if (!Callers.mayKeepAnswer() && !Harness.isCalling("org.evosuite.runtime.mock.")) {
            // What the JDK or a shared harness asks for once would count for whichever test came first.
            Recorder.record(event, name);
        } else {
            CallPaths.observe(event, name);
        }
    }

    /** The JDK takes the whole table only to read its own properties, except to show it to a tool. */
    public static void properties(Object unused, Object alsoUnused) {
        if (Recorder.isNews("properties")) {
            String caller = Callers.direct();
            boolean isForJdk = Callers.isJdk(caller) && !caller.startsWith("sun.management.");
            // EvoSuite's scaffolding copies the table only to put it back, and reads nothing of it.
            boolean isBackup = Harness.isShared() && caller.endsWith("_ESTest_scaffolding");
            if (!isForJdk && !isBackup && isForTest(caller)) {
                Recorder.record("properties");
            }
        }
    }

    /** The JVM's arguments hold the properties that were given with {@code -D}. */
    public static void arguments(Object unused, Object alsoUnused) {
        Recorder.record("arguments");
    }

    public static void variableNames(Object unused, Object alsoUnused) {
        Recorder.record("variable-names");
    }

    public static void variables(Object unused, Object alsoUnused) {
        Recorder.record("variables");
    }

    public static void urls(Object loader, Object unused) {
        if (loader == Recorder.systemLoader || loader instanceof FreshLoader) {
            classPath();
        }
    }

    private static void classPath() {
        if (Recorder.isNews("class-path") && isForTest(Callers.direct())) {
            Recorder.record("class-path");
        }
    }

    /** There is no caller if the JVM itself asks, as Java 8 does for the class path when it starts. */
    private static boolean isForTest(String caller) {
        return !caller.isEmpty() && !caller.startsWith("java.rtscope.") && !Harness.isCalling();
    }
}
