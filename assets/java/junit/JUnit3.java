package rtscope.junit;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.rtscope.Framework;
import java.rtscope.Tally;
import java.util.Properties;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;

public final class JUnit3 implements Framework {
    @Override
    public void run(Class<?> testClass, Properties settings, Tally tally) throws Exception {
        if (!isTest(testClass)) {
            return;
        }
        Method suite = suiteMethod(testClass);
        Test test = suite == null ? new TestSuite(testClass) : (Test) suite.invoke(null);
        TestResult result = new TestResult();
        result.addListener(new Listener(tally));
        test.run(result);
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

    private static final class Listener implements TestListener {
        private final Tally tally;
        private boolean hasFailed;

        Listener(Tally tally) {
            this.tally = tally;
        }

        @Override
        public void startTest(Test test) {
            hasFailed = false;
        }

        @Override
        public void addError(Test test, Throwable cause) {
            hasFailed = true;
            tally.failed(test.toString(), cause);
        }

        @Override
        public void addFailure(Test test, AssertionFailedError cause) {
            addError(test, cause);
        }

        @Override
        public void endTest(Test test) {
            if (!hasFailed) {
                tally.passed();
            }
        }
    }
}
