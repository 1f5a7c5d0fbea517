package java.rtscope;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;

/** Loads the whole class path anew, so that no static state passes from one test to the next. */
final class FreshLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    FreshLoader(URL[] classPath) {
        super(classPath, ClassLoader.getSystemClassLoader().getParent());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        boolean wasMuted = Recorder.mute();
        try {
            return super.loadClass(name, resolve);
        } catch (ClassNotFoundException missing) {
            Recorder.restore(false);
            Hooks.missingClass(name, null);
            throw missing;
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    /** What the shared harness holds is not on this loader's own path. */
    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        boolean isShared = Harness.isShared() && findResource(name.replace('.', '/').concat(".class")) == null;
        return isShared ? Recorder.systemLoader.loadClass(name) : super.findClass(name);
    }

    @Override
    public URL getResource(String name) {
        boolean wasMuted = lookFor(name);
        try {
            return super.getResource(name);
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    @Override
    public InputStream getResourceAsStream(String name) {
        URL resource = getResource(name);
        if (resource != null && !Recorder.isMuted()) {
            FileHooks.readResource(resource, name);
        }
        boolean wasMuted = Recorder.mute();
        try {
            return super.getResourceAsStream(name);
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        boolean wasMuted = lookFor(name);
        try {
            return super.getResources(name);
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    private static boolean lookFor(String name) {
        note(name);
        return Recorder.mute();
    }

    static void note(String name) {
        if (!Recorder.isMuted() && !Harness.isCalling() && Hooks.recordResource(name)
                && (Callers.mayKeepAnswer() || Callers.isJdkInitialising())) {
            // The JDK keeps the answer, so a later test would rely on it without asking.
            Recorder.spoil("the JDK looked for " + name);
        }
    }
}
