package rtscope.junit;

import java.io.IOException;
import java.io.StringReader;
import java.rtscope.CallPaths;
import java.rtscope.Framework;
import java.rtscope.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and later, and any other engine on the class path. */
public final class Platform implements Framework {
    @Override
    public void run(Class<?> testClass, String method, Properties settings, Tally tally) throws IOException {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        request.selectors(DiscoverySelectors.selectClass(testClass));
        if (!list(settings, "groups").isEmpty()) {
            request.filters(TagFilter.includeTags(list(settings, "groups")));
        }
        if (!list(settings, "excludedGroups").isEmpty()) {
            request.filters(TagFilter.excludeTags(list(settings, "excludedGroups")));
        }
        if (!list(settings, "includeJUnit5Engines").isEmpty()) {
            request.filters(EngineFilter.includeEngines(list(settings, "includeJUnit5Engines")));
        }
        if (!list(settings, "excludeJUnit5Engines").isEmpty()) {
            request.filters(EngineFilter.excludeEngines(list(settings, "excludeJUnit5Engines")));
        }
        NameFilter names = new NameFilter(testClass, settings);
        if (names.isActive()) {
            request.filters((PostDiscoveryFilter) test -> FilterResult.includedIf(accepts(names, test)));
        }
        if (method != null) {
            request.filters((PostDiscoveryFilter)
                    test -> FilterResult.includedIf(PlatformMethods.belongsTo(test.getUniqueId(), method)));
        }
        Properties parameters = new Properties();
        parameters.load(new StringReader(settings.getProperty("configurationParameters", "")));
        for (String key : parameters.stringPropertyNames()) {
            request.configurationParameter(key, parameters.getProperty(key));
        }
        LauncherFactory.create().execute(request.build(), new Listener(tally));
    }

    @Override
    public Map<String, Class<?>> methods(Class<?> testClass) throws ReflectiveOperationException {
        return PlatformMethods.of(testClass);
    }

    private static boolean accepts(NameFilter names, TestDescriptor test) {
        Object source = test.getSource().orElse(null);
        return !(source instanceof MethodSource)
                || names.accepts(((MethodSource) source).getClassName(), ((MethodSource) source).getMethodName());
    }

    private static List<String> list(Properties settings, String key) {
        List<String> items = new ArrayList<>();
        for (String item : settings.getProperty(key, "").split(",")) {
            if (!item.trim().isEmpty()) {
                items.add(item.trim());
            }
        }
        return items;
    }

    private static final class Listener implements TestExecutionListener {
        private final Tally tally;
        private TestPlan plan;

        Listener(Tally tally) {
            this.tally = tally;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionSkipped(TestIdentifier identifier, String reason) {
            if (plan.getChildren(identifier).isEmpty()) {
                tally.skipped();
            }
            for (TestIdentifier child : plan.getChildren(identifier)) {
                executionSkipped(child, reason);
            }
        }

        @Override
        public void executionStarted(TestIdentifier identifier) {
            Object source = identifier.getSource().orElse(null);
            if (source instanceof MethodSource) {
                CallPaths.startCase(((MethodSource) source).getClassName(), ((MethodSource) source).getMethodName());
            }
        }

        @Override
        public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
            if (identifier.getSource().orElse(null) instanceof MethodSource) {
                CallPaths.finishCase();
            }
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                tally.blame(PlatformMethods.nameOf(identifier));
                tally.failed(identifier.getDisplayName(), result.getThrowable().orElse(null));
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                tally.skipped();
            } else if (identifier.isTest()) {
                tally.passed();
            }
        }
    }
}
