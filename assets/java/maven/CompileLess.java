package rtscope.maven;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Paths;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import rtscope.compiling.Recompilation;

/**
 * Stands between Maven's compiler plugin and javac, so that only the sources are compiled that can differ from the
 * last build. Every plugin still runs on a clean checkout. {@code RTSCOPE_COMPILED} names the folder that keeps
 * the last build's classes.
 */
@Named("rtscope-compile-less")
@Singleton
public final class CompileLess implements MojoExecutionListener {
    private static final String FOLDER = System.getenv("RTSCOPE_COMPILED");
    private static final String MANAGER = "compilerManager";

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        if (FOLDER == null || !event.getExecution().getArtifactId().equals("maven-compiler-plugin")) {
            return;
        }
        try {
            Parameters plugin = new Parameters(event.getMojo());
            Object manager = plugin.get(MANAGER);
            if (manager != null && plugin.text("compilerId").equals("javac")) {
                plugin.set(MANAGER, intercepted(manager, plugin.typeOf(MANAGER), "getCompiler",
                        (method, arguments) -> sparing(call(manager, method, arguments), method.getReturnType(), event)));
            }
        } catch (IllegalAccessException problem) {
            throw new MojoExecutionException("rtscope could not reach the compiler: " + problem, problem);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    private static Object sparing(Object compiler, Class<?> type, MojoExecutionEvent event) {
        return intercepted(compiler, type, "performCompile", (method, arguments) -> {
            JavacCall javac = new JavacCall(compiler, arguments[0], event.getSession());
            Recompilation recompilation = null;
            try {
                recompilation = javac.asRecompilation(Paths.get(FOLDER));
                if (recompilation != null && recompilation.compileWhatCanDiffer(javac::compileOnly)) {
                    // A new result says that all went well.
                    return method.getReturnType().getConstructor().newInstance();
                }
            } catch (IOException | ReflectiveOperationException | RuntimeException inDoubt) {
                recompilation = null;
            }
            // Only a compilation of all sources decides that a commit does not build.
            Object result = call(compiler, method, arguments);
            if (recompilation != null && JavacCall.isSuccess(result)) {
                recompilation.keepAll();
            }
            return result;
        });
    }

    /** What happens in the place of a method. */
    private interface Replacement {
        Object call(Method method, Object[] arguments) throws Throwable;
    }

    /** The plugin has its own class loader, so its interfaces can be implemented only by a proxy. */
    private static Object intercepted(Object original, Class<?> type, String name, Replacement replacement) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) ->
                method.getName().equals(name) ? replacement.call(method, arguments) : call(original, method, arguments));
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
