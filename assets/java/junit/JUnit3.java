package rtscope.junit;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.rtscope.CallPaths;
import java.rtscope.Framework;
import java.rtscope.Tally;
import java.util.Map;
import java.util.Properties;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;

public final class JUnit3 implements Framework {
    @Override
    public void run(Class<?> testClass, String method, Properties settings, Tally tally) throws Exception {
        if (!isTest(testClass)) {
            return;
        }
        Method suite = suiteMethod(testClass);
        Test test;
        if (method != null) {
            test = TestSuite.createTest(testClass, method.substring(method.indexOf('#') + 1));
        } else {
            test = suite == null ? new TestSuite(testClass) : (Test) suite.invoke(null);
        }
        TestResult result = new TestResult();
        result.addListener(new Listener(tally));
        test.run(result);
    }

    @Override
    public Map<String, Class<?>> methods(Class<?> testClass) throws ReflectiveOperationException {
        return TestMethods.of(testClass);
    }

    static boolean isTest(Class<?> type) {
        return Test.class.isAssignableFrom(type) || suiteMethod(type) != null;
    }

    private static Method suiteMethod(Class<?> type) {
        try {
            Method suite = type.getMethod("suite");
            boolean fits = Modifier.isStatic(suite.getModifiers())
                    && Test.class.isAssignableFrom(suite.getReturnType());
            return fits ? suite : null;
        } catch (NoSuchMethodException none) {
            return null;
        }
    }

    /** Reads the field, as a test may override {@code getName}, and calling that would show in its trace. */
    private static String nameOf(Test test, Field name) {
        try {
            return test instanceof TestCase && name != null ? (String) name.get(test) : null;
        } catch (IllegalAccessException hidden) {
            return null;
        }
    }

    private static Field nameField() {
        try {
            Field name = TestCase.class.getDeclaredField("fName");
            name.setAccessible(true);
            return name;
        } catch (NoSuchFieldException | RuntimeException hidden) {
            return null;
        }
    }

    private static final class Listener implements TestListener {
        private final Tally tally;
        private final Field name = nameField();
        private boolean hasFailed;

        Listener(Tally tally) {
            this.tally = tally;
        }

        @Override
        public void startTest(Test test) {
            hasFailed = false;
            CallPaths.startCase(test.getClass().getName(), nameOf(test, name));
        }

        @Override
        public void addError(Test test, Throwable cause) {
            hasFailed = true;
            tally.blame(test.getClass().getName() + "#" + nameOf(test, name));
            tally.failed(test.toString(), cause);
        }

        @Override
        public void addFailure(Test test, AssertionFailedError cause) {
            addError(test, cause);
        }

        @Override
        public void endTest(Test test) {
            CallPaths.finishCase();
            if (!hasFailed) {
                tally.passed();
            }
        }
    }
}
