package rtscope.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import javax.tools.ToolProvider;
import org.apache.maven.Maven;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenExecutionResult;
import org.apache.maven.model.Plugin;
import org.codehaus.plexus.PlexusContainer;
import org.eclipse.aether.DefaultRepositoryCache;

/**
 * After a build that went well, keeps Maven's JVM and builds again on request, with its plugins and the
 * compiler loaded and warm. Requests and answers are the files {@code build} and {@code built} in a folder.
 * Whenever it is in doubt it exits without an answer, and a new Maven does the build.
 */
@Named("rtscope-resident")
@Singleton
public final class Resident extends AbstractEventSpy {
    private static final long POLL_MS = 2;
    /** Known to keep nothing of one build for the next. Others, such as parser generators, may in static fields. */
    private static final List<String> FORGETFUL = Arrays.asList(
            "org.apache.felix:maven-bundle-plugin",
            "org.apache.maven.plugins:maven-antrun-plugin",
            "org.apache.maven.plugins:maven-compiler-plugin",
            "org.apache.maven.plugins:maven-remote-resources-plugin",
            "org.apache.maven.plugins:maven-resources-plugin",
            "org.apache.maven.plugins:maven-surefire-plugin",
            "org.codehaus.mojo:build-helper-maven-plugin",
            "org.codehaus.mojo:buildnumber-maven-plugin",
            "org.codehaus.mojo:templating-maven-plugin",
            "org.jacoco:jacoco-maven-plugin");
    /** Its key leaves out managed versions and the dependencies of other modules. */
    private static final String RESOLVED_DEPENDENCIES = "org.apache.maven.project.artifact.ProjectArtifactsCache";

    private final PlexusContainer container;
    private final String folder = System.getenv("RTSCOPE_RESIDENT");
    private volatile boolean mayRemember;
    private MavenExecutionRequest request;
    private Properties[] asAtFirst;
    /** JDK 8 holds its compiler's classes only weakly. */
    private Object compiler;

    @Inject
    public Resident(PlexusContainer container) {
        this.container = container;
    }

    @Override
    public void onEvent(Object event) throws IOException {
        if (folder == null) {
            return;
        }
        if (event instanceof MavenExecutionRequest) {
            request = (MavenExecutionRequest) event;
            asAtFirst = new Properties[] {
                copy(System.getProperties()), copy(request.getSystemProperties()), copy(request.getUserProperties())
            };
            compiler = ToolProvider.getSystemJavaCompiler();
            // A jar that was read through a URL would stay open, as it was then.
            Paths.get(folder).toUri().toURL().openConnection().setDefaultUseCaches(false);
        } else if (event instanceof ExecutionEvent && ((ExecutionEvent) event).getMojoExecution() != null) {
            notice(((ExecutionEvent) event).getMojoExecution().getPlugin());
        } else if (event instanceof MavenExecutionResult && isSound((MavenExecutionResult) event)) {
            serve(Paths.get(folder));
        }
    }

    private void notice(Plugin plugin) {
        // Surefire is stopped before it would use its own.
        boolean bringsCode =
                !plugin.getDependencies().isEmpty() && !plugin.getArtifactId().equals("maven-surefire-plugin");
        if (bringsCode || !FORGETFUL.contains(plugin.getKey())) {
            mayRemember = true;
        }
    }

    private boolean isSound(MavenExecutionResult result) {
        return request != null && !result.hasExceptions() && !mayRemember;
    }

    private void serve(Path folder) {
        try {
            do {
                Files.createFile(folder.resolve("built"));
                while (!Files.deleteIfExists(folder.resolve("build")) && Files.isDirectory(folder)) {
                    Thread.sleep(POLL_MS);
                }
            } while (Files.isDirectory(folder) && isSound(buildAgain()));
        } catch (Exception e) {
            e.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private MavenExecutionResult buildAgain() throws Exception {
        restore(System.getProperties(), asAtFirst[0]);
        restore(request.getSystemProperties(), asAtFirst[1]);
        restore(request.getUserProperties(), asAtFirst[2]);
        request.setRepositoryCache(new DefaultRepositoryCache());
        request.getData().clear();
        request.setStartTime(new Date());
        // The request keeps this from its first build, and maven.build.timestamp comes from it.
        request.getProjectBuildingRequest().setBuildStartTime(request.getStartTime());
        Object resolved = container.lookup(RESOLVED_DEPENDENCIES);
        resolved.getClass().getMethod("flush").invoke(resolved);
        return container.lookup(Maven.class).execute(request);
    }

    private static Properties copy(Properties properties) {
        return (Properties) properties.clone();
    }

    private static void restore(Properties properties, Properties saved) {
        properties.keySet().retainAll(saved.keySet());
        properties.putAll(saved);
    }
}
