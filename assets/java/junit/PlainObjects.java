package rtscope.junit;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.rtscope.CallPaths;
import java.rtscope.Framework;
import java.rtscope.Tally;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;

/** Surefire's tests without a framework: the public methods of a class whose names begin with "test". */
public final class PlainObjects implements Framework {
    @Override
    public void run(Class<?> testClass, String only, Properties settings, Tally tally) {
        if (only != null || !isPlain(testClass)) {
            return;
        }
        for (Method method : testClass.getMethods()) {
            if (method.getName().startsWith("test") && method.getParameterCount() == 0
                    && method.getReturnType() == void.class && !Modifier.isStatic(method.getModifiers())) {
                run(testClass, method, tally);
            }
        }
    }

    @Override
    public Map<String, Class<?>> methods(Class<?> testClass) {
        return Collections.emptyMap();
    }

    private static boolean isPlain(Class<?> testClass) {
        for (Class<?> type = testClass; type != null; type = type.getSuperclass()) {
            if (type.getName().equals("junit.framework.TestCase")) {
                return false;
            }
        }
        try {
            testClass.getConstructor();
            return true;
        } catch (NoSuchMethodException none) {
            return false;
        }
    }

    private static void run(Class<?> testClass, Method method, Tally tally) {
        CallPaths.startCase(testClass.getName(), method.getName());
        try {
            Object test = testClass.getConstructor().newInstance();
            callIfThere(test, "setUp");
            try {
                method.invoke(test);
            } finally {
                callIfThere(test, "tearDown");
            }
            tally.passed();
        } catch (ReflectiveOperationException failure) {
            tally.failed(method.getName(), failure instanceof InvocationTargetException ? failure.getCause() : failure);
        }
        CallPaths.finishCase();
    }

    private static void callIfThere(Object test, String name) throws ReflectiveOperationException {
        try {
            test.getClass().getMethod(name).invoke(test);
        } catch (NoSuchMethodException none) {
            // The class needs no such step.
        }
    }
}
