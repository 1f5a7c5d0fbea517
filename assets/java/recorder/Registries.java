package java.rtscope;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.DriverManager;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;

/**
 * The JDK's registries of JDBC drivers and of MBeans, which Java 8 lets us empty after a test. Without that, each
 * test that touches one costs a JVM. Later versions hide the means, and must not load this class.
 */
final class Registries {
    private static Method findDrivers;
    private static Field drivers;
    private static Field beans;
    private static boolean hasFoundDrivers;

    private Registries() {}

    /** Returns whether they can be emptied. */
    static boolean prepare() {
        Thread thread = Thread.currentThread();
        ClassLoader contextLoader = thread.getContextClassLoader();
        boolean wasMuted = Recorder.mute();
        // So that the one search for drivers which the JDK makes by itself finds none.
        thread.setContextClassLoader(Recorder.systemLoader.getParent());
        try {
            findDrivers = DriverManager.class.getDeclaredMethod("loadInitialDrivers");
            drivers = DriverManager.class.getDeclaredField("registeredDrivers");
            beans = ManagementFactory.class.getDeclaredField("platformMBeanServer");
            findDrivers.setAccessible(true);
            drivers.setAccessible(true);
            beans.setAccessible(true);
            return beans.get(null) == null && ((List<?>) drivers.get(null)).isEmpty();
        } catch (ReflectiveOperationException | LinkageError otherPlatform) {
            return false;
        } finally {
            thread.setContextClassLoader(contextLoader);
            Recorder.restore(wasMuted);
        }
    }

    /** Searches once for each test, as the test's first use would in a JVM of its own. */
    static void useDrivers() {
        synchronized (DriverManager.class) {
            if (!hasFoundDrivers) {
                hasFoundDrivers = true;
                try {
                    findDrivers.invoke(null);
                } catch (ReflectiveOperationException | RuntimeException failure) {
                    Recorder.spoil("the search for JDBC drivers failed");
                }
            }
        }
    }

    static void empty() {
        try {
            if (hasFoundDrivers) {
                DriverManager.setLoginTimeout(0);
                DriverManager.setLogWriter(null);
                ((List<?>) drivers.get(null)).clear();
                hasFoundDrivers = false;
            }
            MBeanServer server = (MBeanServer) beans.get(null);
            if (server != null) {
                beans.set(null, null);
                MBeanServerFactory.releaseMBeanServer(server);
            }
        } catch (ReflectiveOperationException | RuntimeException failure) {
            Recorder.spoil("a registry of the JDK cannot be emptied");
        }
    }
}
