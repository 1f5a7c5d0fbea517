package java.rtscope;

import java.io.File;
import java.net.JarURLConnection;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;

/** Called on entry to the JDK methods that rtscope has patched, with two of their arguments. */
public final class Hooks {
    private static final String[] PLATFORM_FOLDERS = {"java/", "sun/", "com/sun/org/", "jdk/", "rtscope/"};

    private Hooks() {}

    public static void read(Object file, Object unused) {
        path("read", file);
    }

    public static void probe(Object file, Object unused) {
        path("probe", file);
    }

    public static void list(Object folder, Object unused) {
        path("list", folder);
    }

    public static void create(Object file, Object unused) {
        path("create", file);
    }

    public static void open(Object file, Object options) {
        Set<?> given = (Set<?>) options;
        boolean replaces = given != null
                && (given.contains(StandardOpenOption.CREATE_NEW)
                        || given.contains(StandardOpenOption.TRUNCATE_EXISTING));
        path(replaces ? "create" : "read", file);
    }

    public static void copy(Object source, Object target) {
        path("read", source);
        path("create", target);
    }

    private static void path(String event, Object file) {
        if (file == null || Recorder.isMuted()) {
            return;
        }
        boolean wasMuted = Recorder.mute();
        try {
            String path = file instanceof File ? ((File) file).getPath() : file.toString();
            boolean isForHarness = Harness.isCalling() && (isLoading() || Harness.isCalling("org.evosuite.runtime.mock."));
            if (path != null && !isForHarness) {
                boolean mayBeCode = path.endsWith(".class") || path.endsWith(".jar");
                Recorder.record(event, path, mayBeCode && isLoading() ? "loader" : "test");
            }
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    /** Whether a class or a single resource is being fetched, which has an event of its own. */
    private static boolean isLoading() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("findClass")
                    || frame.getMethodName().equals("loadClass")
                    || frame.getClassName().contains(".URLClassPath")
                    || frame.getClassName().startsWith("sun.net.www.protocol.jar.")) {
                return true;
            }
        }
        return false;
    }

    /** The JDK keeps the jars behind URLs open, so only the first test would be seen to open one. */
    public static void jarEntry(Object connection, Object unused) {
        jar((JarURLConnection) connection, "loader");
    }

    public static void wholeJar(Object connection, Object unused) {
        jar((JarURLConnection) connection, "test");
    }

    private static void jar(JarURLConnection connection, String reader) {
        if (!Recorder.isMuted() && connection.getJarFileURL().getProtocol().equals("file")) {
            Recorder.record("read", Recorder.pathOf(connection.getJarFileURL()), reader);
        }
    }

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

    public static void declaredMembers(Object type, Object unused) {
        reflect((Class<?>) type, null, false);
    }

    public static void members(Object type, Object unused) {
        reflect((Class<?>) type, null, true);
    }

    public static void declaredMember(Object type, Object name) {
        reflect((Class<?>) type, (String) name, false);
    }

    public static void member(Object type, Object name) {
        reflect((Class<?>) type, (String) name, true);
    }

    public static void constructor(Object type, Object unused) {
        reflect((Class<?>) type, "<init>", false);
    }

    private static void reflect(Class<?> type, String member, boolean inherited) {
        if (type == null || type.getClassLoader() == null) {
            return;
        }
        if (Agent.isSubject(type)) {
            if (member == null && SingleMethod.isJUnitScanning()) {
                SingleMethod.recordScan(type);
            } else if (member == null) {
                Recorder.record("members", type.getName());
            } else {
                Recorder.record("member", type.getName(), member);
            }
        }
        if (inherited) {
            reflect(type.getSuperclass(), member, true);
            for (Class<?> implemented : type.getInterfaces()) {
                reflect(implemented, member, true);
            }
        }
    }

    public static void process(Object command, Object unused) {
        // Mockito attaches its agent through a helper process that runs none of the subject.
        String[] words = (String[]) command;
        if (!Arrays.asList(words).contains("net.bytebuddy.agent.Attacher")) {
            boolean isForShell = words.length > 2 && "-c".equals(words[1]);
            Recorder.record("process", words[0], isForShell ? "-c" : "", isForShell ? words[2] : "");
        }
    }

    /** Every test depends on all of the JVM's options, so this serves only to show who reads one. */
    public static void property(Object key, Object unused) {
        CallPaths.observe("property", (String) key);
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

    public static void nativeLibrary(Object caller, Object name) {
        if (caller != null && ((Class<?>) caller).getClassLoader() != null) {
            Recorder.spoil("a native library was loaded: " + name);
        }
    }
}
