package rtscope.junit;

import java.rtscope.CallPaths;
import java.rtscope.Framework;
import java.rtscope.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.TestNGException;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/**
 * Runs one class with TestNG, together with the classes that set up the whole suite.
 *
 * <p>If it depends on a group or a method of another class, all classes run, and only its own cases count.
 */
public final class TestNg implements Framework {
    @Override
    public void run(Class<?> testClass, String method, Properties settings, Tally tally)
            throws ReflectiveOperationException {
        if (method != null) {
            return;
        }
        Set<String> classes = new LinkedHashSet<>(list(settings, "suiteSetUp"));
        classes.add(testClass.getName());
        try {
            new Run(testClass, classes, false, settings, tally).run();
        } catch (TestNGException unmetDependency) {
            classes.addAll(list(settings, "testClasses"));
            new Run(testClass, classes, true, settings, tally).run();
        }
    }

    @Override
    public Map<String, Class<?>> methods(Class<?> testClass) {
        return Collections.emptyMap();
    }

    private static List<String> list(Properties settings, String key) {
        List<String> items = new ArrayList<>(Arrays.asList(settings.getProperty(key, "").split("\\s*[,\n]\\s*")));
        items.removeIf(String::isEmpty);
        return items;
    }

    private static final class Run extends TestNG {
        private final Set<String> classes;
        private final boolean hasSuiteFiles;

        Run(Class<?> testClass, Set<String> classes, boolean runsAll, Properties settings, Tally tally)
                throws ReflectiveOperationException {
            super(false);
            this.classes = classes;
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            hasSuiteFiles = !list(settings, "suiteFiles").isEmpty();
            if (hasSuiteFiles) {
                setTestSuites(list(settings, "suiteFiles"));
            } else {
                List<Class<?>> loaded = new ArrayList<>();
                for (String name : classes) {
                    loaded.add(Class.forName(name, false, loader));
                }
                setTestClasses(loaded.toArray(new Class<?>[0]));
            }
            if (!list(settings, "groups").isEmpty()) {
                setGroups(String.join(",", list(settings, "groups")));
            }
            if (!list(settings, "excludedGroups").isEmpty()) {
                setExcludedGroups(String.join(",", list(settings, "excludedGroups")));
            }
            setVerbose(0);
            for (String name : list(settings, "listener")) {
                addListener((ITestNGListener) Class.forName(name, true, loader).getConstructor().newInstance());
            }
            addListener((ITestNGListener) new Listener(testClass, classes, tally));
            NameFilter names = new NameFilter(testClass, settings);
            if (!runsAll && (names.isActive() || classes.size() > 1)) {
                addListener((ITestNGListener) new OwnMethods(testClass, classes, names));
            }
        }

        @Override
        public void run() {
            if (hasSuiteFiles) {
                initializeSuitesAndJarFile();
                m_suites.forEach(this::keepClasses);
            }
            super.run();
        }

        private void keepClasses(XmlSuite suite) {
            for (XmlTest test : suite.getTests()) {
                List<XmlClass> listed = new ArrayList<>(test.getXmlClasses());
                List<XmlPackage> packages = new ArrayList<>(test.getXmlPackages());
                packages.addAll(suite.getXmlPackages());
                for (XmlPackage each : packages) {
                    listed.addAll(each.getXmlClasses());
                }
                listed.removeIf(each -> !classes.contains(each.getName().replaceFirst("\\$.*", "")));
                test.setXmlClasses(listed);
                test.setXmlPackages(new ArrayList<>());
            }
            suite.setXmlPackages(new ArrayList<>());
            suite.getChildSuites().forEach(this::keepClasses);
        }
    }

    /** What a factory makes is none of the classes that were named, and counts for the class under test. */
    private static boolean isOwn(Class<?> type, Class<?> testClass, Set<String> classes) {
        String outermost = type.getName().replaceFirst("\\$.*", "");
        return type == testClass || outermost.equals(testClass.getName()) || !classes.contains(outermost);
    }

    /** Leaves out the tests of the classes that are there only to set up, and those that the build filters. */
    private static final class OwnMethods implements IMethodInterceptor {
        private final Class<?> testClass;
        private final Set<String> classes;
        private final NameFilter names;

        OwnMethods(Class<?> testClass, Set<String> classes, NameFilter names) {
            this.testClass = testClass;
            this.classes = classes;
            this.names = names;
        }

        @Override
        public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
            List<IMethodInstance> kept = new ArrayList<>(methods);
            kept.removeIf(each -> !isOwn(each.getMethod().getRealClass(), testClass, classes)
                    || !names.accepts(testClass.getName(), each.getMethod().getMethodName()));
            return kept;
        }
    }

    private static final class Listener extends TestListenerAdapter {
        private final Class<?> testClass;
        private final Set<String> classes;
        private final Tally tally;

        Listener(Class<?> testClass, Set<String> classes, Tally tally) {
            this.testClass = testClass;
            this.classes = classes;
            this.tally = tally;
        }

        private boolean counts(ITestResult result) {
            return isOwn(result.getTestClass().getRealClass(), testClass, classes);
        }

        @Override
        public void onTestStart(ITestResult result) {
            CallPaths.startCase(result.getTestClass().getName(), result.getMethod().getMethodName());
        }

        @Override
        public void onTestSuccess(ITestResult result) {
            CallPaths.finishCase();
            if (counts(result)) {
                tally.passed();
            }
        }

        @Override
        public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
            onTestSuccess(result);
        }

        @Override
        public void onTestSkipped(ITestResult result) {
            CallPaths.finishCase();
            if (counts(result)) {
                tally.skipped();
            }
        }

        @Override
        public void onTestFailure(ITestResult result) {
            CallPaths.finishCase();
            if (counts(result)) {
                tally.failed(result.getName(), result.getThrowable());
            }
        }

        /** A failed set-up counts whichever class holds it, as the test's cases are then skipped. */
        @Override
        public void onConfigurationFailure(ITestResult result) {
            tally.failed(result.getName(), result.getThrowable());
        }
    }
}
