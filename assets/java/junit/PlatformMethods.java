package rtscope.junit;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Finds and names the test methods of a class that the JUnit Platform runs. */
final class PlatformMethods {
    private static final String JUPITER = "junit-jupiter";
    private static final String VINTAGE = "junit-vintage";

    private PlatformMethods() {}

    /** Finds none if an engine other than JUnit's own two has a test in the class. */
    static Map<String, Class<?>> of(Class<?> testClass) throws ReflectiveOperationException {
        Map<String, Class<?>> found = new TreeMap<>();
        // To discover the tests of JUnit 3 and 4, their engine would run the project's code.
        if (TestMethods.isTest(testClass)) {
            found.putAll(TestMethods.of(testClass));
            if (found.isEmpty()) {
                return found;
            }
        }
        TestPlan plan = LauncherFactory.create().discover(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(testClass))
                .filters(EngineFilter.excludeEngines(VINTAGE))
                .build());
        for (TestIdentifier engine : plan.getRoots()) {
            for (TestIdentifier test : plan.getDescendants(engine)) {
                if (!plan.getChildren(test).isEmpty()) {
                    continue;
                }
                Object source = test.getSource().orElse(null);
                if (!engineOf(UniqueId.parse(test.getUniqueId())).equals(JUPITER) || !(source instanceof MethodSource)) {
                    return Collections.emptyMap();
                }
                MethodSource method = (MethodSource) source;
                Class<?> type = Class.forName(method.getClassName(), false, testClass.getClassLoader());
                String name = nameOf(test);
                if (!name.endsWith("#" + method.getMethodName()) || !TestMethods.canRunApart(type, method.getMethodName())) {
                    return Collections.emptyMap();
                }
                found.put(name, type);
            }
        }
        return found;
    }

    static boolean belongsTo(UniqueId id, String method) {
        return engineOf(id).equals(VINTAGE) ? TestMethods.belongsTo(lastValue(id), method) : nameOf(id).equals(method);
    }

    static String nameOf(TestIdentifier test) {
        return nameOf(UniqueId.parse(test.getUniqueId()));
    }

    /**
     * Gives {@code Class#method} for a method and for each of its invocations. A nested class is named
     * after the class that it runs in, so that one which two classes inherit has two names.
     */
    private static String nameOf(UniqueId id) {
        if (engineOf(id).equals(VINTAGE)) {
            return TestMethods.nameOf(lastValue(id));
        }
        StringBuilder name = new StringBuilder();
        for (UniqueId.Segment segment : id.getSegments()) {
            String value = segment.getValue();
            if (segment.getType().matches("class(-template)?")) {
                name.append(value);
            } else if (segment.getType().matches("nested-class(-template)?")) {
                name.append('$').append(value);
            } else if (segment.getType().matches("method|test-template|test-factory")) {
                // The value is method(parameters), and may begin with the declaring class and a '#'.
                name.append('#').append(value.replaceFirst("\\(.*", "").replaceFirst(".*#", ""));
            }
        }
        return name.toString();
    }

    private static String engineOf(UniqueId id) {
        return id.getEngineId().orElse("");
    }

    private static String lastValue(UniqueId id) {
        List<UniqueId.Segment> segments = id.getSegments();
        return segments.get(segments.size() - 1).getValue();
    }
}
