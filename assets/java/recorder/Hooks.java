package java.rtscope;

import java.util.Arrays;

/** Called on entry to the JDK's methods for class loaders, processes and the JVM's own state. */
public final class Hooks {
    private static final String[] PLATFORM_FOLDERS = {"java/", "sun/", "com/sun/org/", "jdk/", "rtscope/"};

    private Hooks() {}

    /** A lookup through any loader but the test's own. */
    public static void resource(Object name, Object unused) {
        if (Harness.isShared()) {
            // A generated test has no loader that outlives it: this is EvoSuite's, asking its parent.
            FreshLoader.note((String) name);
        } else if (recordResource((String) name)) {
            // Such a loader may outlive the test, and with it whatever was made of the answer.
            Recorder.spoil("another class loader looked for " + name);
        }
    }

    /** Returns whether it is news, and no name that the JDK looks up for itself. */
    static boolean recordResource(String name) {
        return name != null && !Recorder.isMuted() && Recorder.record("resource", name) && !isPlatform(name);
    }

    public static void missingClass(Object name, Object unused) {
        if (name != null && !Recorder.isMuted() && !isPlatform(((String) name).replace('.', '/'))
                && !Harness.isCalling("org.evosuite.runtime.instrumentation.EvoClassLoader")) {
            Recorder.record("missing", (String) name);
        }
    }

    private static boolean isPlatform(String path) {
        for (String folder : PLATFORM_FOLDERS) {
            if (path.startsWith(folder)) {
                return true;
            }
        }
        return false;
    }

    public static void process(Object command, Object unused) {
        // Mockito attaches its agent through a helper process that runs none of the subject.
        String[] words = (String[]) command;
        if (!Arrays.asList(words).contains("net.bytebuddy.agent.Attacher")) {
            boolean isForShell = words.length > 2 && "-c".equals(words[1]);
            Recorder.record("process", words[0], isForShell ? "-c" : "", isForShell ? words[2] : "");
        }
    }

    public static void exit(Object unused, Object alsoUnused) {
        Recorder.end("halted");
    }

    public static void global(Object unused, Object alsoUnused) {
        Recorder.spoil("a setting of the JVM was changed");
    }

    public static void useBeans(Object unused, Object alsoUnused) {
        if (!Globals.canEmptyRegistries) {
            global(null, null);
        }
    }

    /** The JDK searches for drivers once, so even a test that only asks changes the JVM. */
    public static void useDrivers(Object unused, Object alsoUnused) {
        recordResource("META-INF/services/java.sql.Driver");
        if (Globals.canEmptyRegistries) {
            Registries.useDrivers();
        } else {
            global(null, null);
        }
    }

    /** A library belongs to one class loader for good. That does no harm if it is one of the JDK's own two. */
    public static void nativeLibrary(Object caller, Object name) {
        ClassLoader loader = caller == null ? null : ((Class<?>) caller).getClassLoader();
        if (loader != null && loader != Recorder.systemLoader.getParent()) {
            Recorder.spoil("a native library was loaded: " + name);
        }
    }
}
