package rtscope.maven;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import org.eclipse.aether.RepositorySystem;

/** Stops Surefire as it is about to run, and writes down what it would have done. */
@Named("rtscope-surefire-spy")
@Singleton
public final class SurefireSpy implements MojoExecutionListener {
    private final RepositorySystem repositories;

    @Inject
    public SurefireSpy(RepositorySystem repositories) throws IOException {
        this.repositories = repositories;
        // The file, even if it stays empty, shows that this extension was loaded.
        write(Collections.emptyList());
    }

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        Parameters parameters = new Parameters(event.getMojo());
        String plugin = event.getExecution().getArtifactId();
        try {
            if (plugin.equals("jacoco-maven-plugin")) {
                // Skipped, it still defines the property that the argLine refers to.
                parameters.turnOn("skip");
            } else if (plugin.equals("maven-surefire-plugin") || isFailsafe(event)) {
                boolean runsTests = !event.getExecution().getGoal().equals("verify") && !isSkipped(parameters);
                if (runsTests) {
                    Map<String, Object> execution = describe(event, parameters);
                    if (OwnRun.isWanted()) {
                        execution.put("reports", OwnRun.prepare(parameters));
                    }
                    write(Collections.singletonList(Json.of(execution)));
                }
                if (!runsTests || !OwnRun.isWanted()) {
                    parameters.turnOn("skipTests");
                    parameters.turnOn("skipITs");
                }
            }
        } catch (Exception e) {
            throw new MojoExecutionException("rtscope could not learn how tests are run: " + e, e);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    private static boolean isFailsafe(MojoExecutionEvent event) {
        return event.getExecution().getArtifactId().equals("maven-failsafe-plugin");
    }

    private static boolean isSkipped(Parameters surefire) throws IllegalAccessException {
        return surefire.isOn("skip") || surefire.isOn("skipTests") || surefire.isOn("skipExec") || surefire.isOn("skipITs");
    }

    private static synchronized void write(List<String> lines) throws IOException {
        Files.write(Paths.get(System.getenv("RTSCOPE_EXECUTIONS")), lines,
                StandardCharsets.UTF_8, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private Map<String, Object> describe(MojoExecutionEvent event, Parameters surefire) throws Exception {
        TestClassPath classPath = new TestClassPath(repositories, event, surefire);
        boolean knowsPlatform = isAtLeast(event, "2.22.0")
                || event.getExecution().getPlugin().getDependencies().stream()
                        .anyMatch(dependency -> dependency.getGroupId().startsWith("org.junit"));
        Providers providers = new Providers(surefire);
        if (providers.platform != null) {
            providers.platform.forEach(classPath::addIfAbsent);
        }
        if (providers.names.isEmpty() ? knowsPlatform : providers.names.contains("platform")) {
            classPath.completePlatform(providers.platform != null);
        }
        Object workingFolder = surefire.get("workingDirectory");

        Map<String, Object> execution = new LinkedHashMap<>();
        execution.put("id", event.getExecution().getExecutionId());
        execution.put("module", event.getProject().getBasedir());
        execution.put("working_folder", workingFolder == null ? event.getProject().getBasedir() : workingFolder);
        execution.put("test_folders", Collections.singleton(surefire.get("testClassesDirectory")));
        execution.put("class_path", classPath.entries());
        execution.put("scanned", classPath.scanned());
        execution.put("knows_platform", knowsPlatform);
        execution.put("providers", providers.names);
        if (isAtLeast(event, "3.0.0")) {
            // The class path shows what version 2 chooses. For a later one, a guess could lose tests.
            execution.put("why_no_providers", providers.problem);
        }
        execution.put("is_for_integration", isFailsafe(event));
        if (usesModulePath(event, surefire)) {
            execution.put("module_rules", "surefire");
        }
        execution.put("java", java(surefire));
        describePatterns(event, surefire, execution);
        execution.put("assertions", surefire.isOn("enableAssertions"));
        execution.put("arg_line", argLine(event, surefire));
        execution.put("system_properties", systemProperties(event, surefire));
        execution.put("environment", surefire.map("environmentVariables"));
        execution.put("runner_settings", runnerSettings(surefire));
        execution.put("local_repository", event.getSession().getLocalRepository().getBasedir());
        return execution;
    }

    private static boolean usesModulePath(MojoExecutionEvent event, Parameters surefire) throws IllegalAccessException {
        return isAtLeast(event, "2.21.0")
                && !Boolean.FALSE.equals(surefire.get("useModulePath"))
                && !surefire.text("forkCount").equals("0");
    }

    /** The program that runs the tests, if that is not Maven's own JVM. */
    private static Object java(Parameters surefire) throws IllegalAccessException {
        if (!surefire.text("jvm").isEmpty()) {
            return surefire.text("jvm");
        }
        try {
            Object toolchain = surefire.call("getToolchain");
            return toolchain == null ? null : new Parameters(toolchain).call("findTool", "java");
        } catch (ReflectiveOperationException unknownVersion) {
            return null;
        }
    }

    private static boolean isAtLeast(MojoExecutionEvent event, String version) {
        return new ComparableVersion(event.getExecution().getVersion()).compareTo(new ComparableVersion(version)) >= 0;
    }

    private static void describePatterns(MojoExecutionEvent event, Parameters surefire, Map<String, Object> execution)
            throws Exception {
        List<String> includes = patterns(surefire, "includes");
        List<String> excludes = patterns(surefire, "excludes");
        if (!surefire.list("suiteXmlFiles").isEmpty() && !isAtLeast(event, "3.6.0")) {
            // Those files name the tests.
            includes.clear();
        } else if (includes.isEmpty() && isFailsafe(event)) {
            includes.addAll(Arrays.asList("**/IT*.java", "**/*IT.java", "**/*ITCase.java"));
        } else if (includes.isEmpty()) {
            includes.addAll(Arrays.asList("**/Test*.java", "**/*Test.java", "**/*TestCase.java"));
            if (isAtLeast(event, "2.20")) {
                includes.add("**/*Tests.java");
            }
        }
        if (excludes.isEmpty()) {
            excludes.add("**/*$*");
        }
        boolean isNamed = !surefire.text("test").trim().isEmpty();
        execution.put("includes", isNamed ? Collections.singleton(surefire.text("test")) : includes);
        execution.put("excludes", isNamed ? new ArrayList<>() : excludes);
    }

    private static List<String> patterns(Parameters surefire, String name) throws Exception {
        List<String> patterns = surefire.list(name);
        File file = (File) surefire.get(name + "File");
        if (file != null) {
            patterns.addAll(Files.readAllLines(file.toPath()));
        }
        patterns.removeIf(pattern -> pattern.trim().isEmpty() || pattern.trim().startsWith("#"));
        return patterns;
    }

    /** Surefire fills in {@code @{name}} late, so that earlier plugins can set the property. */
    private static String argLine(MojoExecutionEvent event, Parameters surefire) throws IllegalAccessException {
        String line = surefire.text("argLine");
        Properties properties = event.getProject().getProperties();
        for (String name : properties.stringPropertyNames()) {
            line = line.replace("@{" + name + "}", properties.getProperty(name));
        }
        return line;
    }

    private static Map<String, String> systemProperties(MojoExecutionEvent event, Parameters surefire)
            throws Exception {
        Map<String, String> all = surefire.map("systemProperties");
        File file = (File) surefire.get("systemPropertiesFile");
        if (file != null && file.isFile()) {
            Properties loaded = new Properties();
            try (InputStream in = new FileInputStream(file)) {
                loaded.load(in);
            }
            all.putAll(Parameters.strings(loaded));
        }
        all.putAll(surefire.map("systemPropertyVariables"));
        all.putAll(Parameters.strings(event.getSession().getUserProperties()));
        all.remove("maven.ext.class.path");
        return all;
    }

    private static Map<String, String> runnerSettings(Parameters surefire) throws IllegalAccessException {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("groups", surefire.text("groups"));
        settings.put("excludedGroups", surefire.text("excludedGroups"));
        settings.put("includeJUnit5Engines", String.join(",", surefire.list("includeJUnit5Engines")));
        settings.put("excludeJUnit5Engines", String.join(",", surefire.list("excludeJUnit5Engines")));
        settings.put("configurationParameters", surefire.map("properties").getOrDefault("configurationParameters", ""));
        settings.put("listener", surefire.map("properties").getOrDefault("listener", ""));
        settings.put("junit", surefire.map("properties").getOrDefault("junit", ""));
        if (surefire.text("test").trim().isEmpty()) {
            settings.put("suiteFiles", String.join("\n", surefire.list("suiteXmlFiles")));
        }
        settings.put("reruns", surefire.text("rerunFailingTestsCount").replaceFirst("^0$", ""));
        settings.values().removeIf(value -> value.trim().isEmpty());
        return settings;
    }
}
