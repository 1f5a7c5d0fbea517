package java.rtscope;

import java.io.File;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.StandardOpenOption;
import java.util.Set;

/** Called on entry to the JDK's methods for files and jars, with two of their arguments. */
public final class FileHooks {
    /** The project's checkout. It is null until the runner has read its settings. */
    static String tree;

    private FileHooks() {}

    public static void read(Object file, Object unused) {
        path("read", file);
    }

    public static void probe(Object file, Object otherFile) {
        path("probe", file);
        path("probe", otherFile);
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
        if (!replaces && given != null && given.contains(StandardOpenOption.CREATE)) {
            probeFolderOf(file);
        }
    }

    public static void openInMode(Object file, Object mode) {
        path("read", file);
        if (!"r".equals(mode)) {
            probeFolderOf(file);
        }
    }

    /** A file can be created only in a folder that is there. */
    private static void probeFolderOf(Object file) {
        if (file != null) {
            path("probe", new File(file.toString()).getParentFile());
        }
    }

    public static void copy(Object source, Object target) {
        path("read", source);
        path("create", target);
    }

    /** What lies in a moved folder can be read under a name that the project does not have. */
    public static void move(Object source, Object target) {
        path("expose", source);
        path("create", target);
    }

    /** The same goes for what a new link leads to. */
    public static void link(Object link, Object target) {
        if (link != null && target != null) {
            File leadsTo = new File(target.toString());
            move(leadsTo, link);
            if (!leadsTo.isAbsolute()) {
                path("expose", new File(new File(link.toString()).getParentFile(), leadsTo.getPath()));
            }
        }
    }

    /** A file is used through an open folder, whose path is not at hand. */
    public static void withinOpenFolder(Object unused, Object alsoUnused) {
        Recorder.record("within-listed");
    }

    private static void path(String event, Object file) {
        if (file == null || Recorder.isMuted()) {
            return;
        }
        boolean wasMuted = Recorder.mute();
        try {
            String path = file instanceof File ? ((File) file).getPath() : file.toString();
            boolean isForHarness =
                    Harness.isCalling() && (Callers.isLoading() || Harness.isCalling("org.evosuite.runtime.mock."));
            if (path == null || isForHarness) {
                return;
            }
            if (path.endsWith(".class") || path.endsWith(".jar")) {
                Recorder.record(event, path, Callers.isLoading() ? "loader" : Callers.readerOfCode());
            } else if (Recorder.record(event, path, "test") && isInTree(path) && Callers.mayKeepAnswer()) {
                // A later test would rely on the file without reading it.
                Recorder.spoil("the JDK read " + path);
            }
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    private static boolean isInTree(String path) {
        return tree != null && (path.startsWith(tree) || !new File(path).isAbsolute());
    }

    /** The test's own loader hands out the content of this resource, out of sight of the hooks. */
    static void readResource(URL resource, String name) {
        if (resource.getProtocol().equals("file")) {
            File file = new File(Recorder.pathOf(resource));
            boolean wasMuted = Recorder.mute();
            boolean isFolder = file.isDirectory();
            Recorder.restore(wasMuted);
            path(isFolder ? "list" : "read", file);
        } else if (name.endsWith(".class") && !Harness.isCalling()) {
            Recorder.record("class-file", name, Callers.isLoading() ? "loader" : Callers.readerOfCode());
        }
    }

    /** The JDK keeps the jars behind URLs open, so only the first test would be seen to open one. */
    public static void jarEntry(Object connection, Object unused) {
        JarURLConnection jar = (JarURLConnection) connection;
        if (isOfFile(jar) && !Harness.isCalling()) {
            String entry = jar.getEntryName() == null ? "" : jar.getEntryName();
            Recorder.record("entry", Recorder.pathOf(jar.getJarFileURL()), entry, Callers.readerOfCode());
        }
    }

    public static void wholeJar(Object connection, Object unused) {
        JarURLConnection jar = (JarURLConnection) connection;
        if (isOfFile(jar)) {
            Recorder.record("read", Recorder.pathOf(jar.getJarFileURL()), Callers.readerOfCode());
        }
    }

    private static boolean isOfFile(JarURLConnection jar) {
        return !Recorder.isMuted() && jar.getJarFileURL().getProtocol().equals("file");
    }
}
