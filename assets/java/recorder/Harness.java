package java.rtscope;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The jars that generated tests share, loaded once: JUnit, and a generator's runtime. */
final class Harness {
    private static final Set<String> PATHS = new HashSet<>();

    private static URLClassLoader jars;

    private Harness() {}

    static void share(String classPath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String path : classPath.split(File.pathSeparator)) {
            if (!path.isEmpty()) {
                PATHS.add(new File(path).getPath());
                urls.add(new File(path).toURI().toURL());
            }
        }
        jars = new URLClassLoader(urls.toArray(new URL[0]), null);
    }

    static boolean provides(String className) {
        boolean wasMuted = Recorder.mute();
        try {
            return jars.findResource(className.replace('.', '/').concat(".class")) != null;
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    static boolean isShared() {
        return !PATHS.isEmpty();
    }

    static boolean holds(String path) {
        return PATHS.contains(path);
    }

    /**
     * Whether the JDK was called by the harness for its own ends, which it pursues once in a JVM.
     * Its {@code agents} are those parts of it that act for the subject.
     */
    static boolean isCalling(String... agents) {
        if (isShared()) {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                String name = frame.getClassName();
                if (!Callers.isIn(name, "java.", "javax.", "sun.", "jdk.", "com.sun.")) {
                    return Callers.isIn(name, "org.evosuite.", "org.slf4j.", "org.junit.") && !Callers.isIn(name, agents);
                }
            }
        }
        return false;
    }
}
