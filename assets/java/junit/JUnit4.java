package rtscope.junit;

import java.lang.reflect.Method;
import java.rtscope.CallPaths;
import java.rtscope.Framework;
import java.rtscope.Tally;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

public final class JUnit4 implements Framework {
    @Override
    public void run(Class<?> testClass, String method, Properties settings, Tally tally)
            throws ReflectiveOperationException {
        if (!isTest(testClass)) {
            return;
        }
        Runner runner = Request.aClass(testClass).getRunner();
        CategoryFilter categories = new CategoryFilter(testClass, method, settings);
        if (categories.isActive()) {
            if (!categories.shouldRun(runner.getDescription())) {
                return;
            }
            try {
                if (runner instanceof Filterable) {
                    ((Filterable) runner).filter(categories);
                }
            } catch (NoTestsRemainException none) {
                return;
            }
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new Listener(tally));
        for (String name : settings.getProperty("listener", "").split("[,\\s]+")) {
            if (!name.isEmpty()) {
                Class<?> listener = Class.forName(name, true, testClass.getClassLoader());
                core.addListener((RunListener) listener.getConstructor().newInstance());
            }
        }
        core.run(runner);
    }

    @Override
    public Map<String, Class<?>> methods(Class<?> testClass) throws ReflectiveOperationException {
        return TestMethods.of(testClass);
    }

    private static boolean isTest(Class<?> testClass) {
        if (testClass.isAnnotationPresent(RunWith.class) || JUnit3.isTest(testClass)) {
            return true;
        }
        for (Class<?> type = testClass; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static final class Listener extends RunListener {
        private final Tally tally;
        private final Set<Description> counted = new HashSet<>();

        Listener(Tally tally) {
            this.tally = tally;
        }

        /** Before JUnit 4.6, only the text "method(class)" gives the two names. */
        @Override
        public void testStarted(Description description) {
            String text = description.getDisplayName();
            int start = text.lastIndexOf('(');
            if (start > 0 && text.endsWith(")")) {
                CallPaths.startCase(text.substring(start + 1, text.length() - 1), text);
            } else {
                CallPaths.startCase(null, null);
            }
        }

        @Override
        public synchronized void testFailure(Failure failure) {
            if (counted.add(failure.getDescription())) {
                tally.blame(TestMethods.nameOf(failure.getTestHeader()));
                tally.failed(failure.getTestHeader(), failure.getException());
            }
        }

        // Not marked as an override: JUnit has it from 4.5 on.
        public synchronized void testAssumptionFailure(Failure failure) {
            if (counted.add(failure.getDescription())) {
                tally.skipped();
            }
        }

        @Override
        public void testIgnored(Description description) {
            tally.skipped();
        }

        @Override
        public synchronized void testFinished(Description description) {
            CallPaths.finishCase();
            if (!counted.remove(description)) {
                tally.passed();
            }
        }
    }
}
