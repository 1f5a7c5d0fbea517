package rtscope.maven;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.apache.maven.artifact.Artifact;

/**
 * The providers with which Surefire would run the tests. Each of its versions chooses by other rules,
 * so Surefire itself is asked.
 */
final class Providers {
    /** The name of each as {@code TestTask} knows it. It is empty if Surefire gave no answer. */
    final List<String> names = new ArrayList<>();
    /** The launcher and the engines that Surefire adds for the JUnit Platform. It is null if that is not known. */
    List<Artifact> platform;
    /** Why Surefire gave no answer. It is null if it gave one. */
    String problem;

    Providers(Parameters surefire) {
        try {
            if (surefire.get("properties") == null) {
                surefire.set("properties", new Properties());
            }
            for (Object provider : ask(surefire)) {
                add(new Parameters(provider));
            }
        } catch (ReflectiveOperationException failure) {
            problem = failure.getCause() == null
                    ? "rtscope does not know this version of Surefire"
                    : "Surefire says: " + failure.getCause().getMessage();
            names.clear();
            platform = null;
        }
    }

    private static List<?> ask(Parameters surefire) throws ReflectiveOperationException {
        try {
            return (List<?>) surefire.call("createProviders");
        } catch (NoSuchMethodException sinceVersion3) {
            return (List<?>) surefire.call("createProviders", surefire.call("generateTestClasspath"));
        }
    }

    private void add(Parameters provider) throws ReflectiveOperationException {
        String name = (String) provider.call("getProviderName");
        if (name.endsWith(".JUnitPlatformProvider")) {
            names.add("platform");
            Object classPath = provider.call("getProviderClasspath");
            if (classPath instanceof Collection) {
                platform = new ArrayList<>();
                for (Object artifact : (Collection<?>) classPath) {
                    if (!((Artifact) artifact).getGroupId().startsWith("org.apache.maven")) {
                        platform.add((Artifact) artifact);
                    }
                }
            }
        } else if (name.endsWith(".JUnit4Provider") || name.endsWith(".JUnitCoreProvider")) {
            names.add("junit4");
        } else if (name.endsWith(".JUnit3Provider")) {
            names.add("junit3");
        } else {
            names.add(name.endsWith(".TestNGProvider") ? "testng" : name);
        }
    }
}
