package rtscope.maven;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ScopeArtifactFilter;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Dependency;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** The class path that Surefire would give the tests, with what it adds for the JUnit Platform. */
final class TestClassPath {
    private static final String JUPITER_API = "org.junit.jupiter:junit-jupiter-api";
    private static final String JUPITER_ENGINE = "org.junit.jupiter:junit-jupiter-engine";
    private static final String VINTAGE_ENGINE = "org.junit.vintage:junit-vintage-engine";
    private static final String PLATFORM_COMMONS = "org.junit.platform:junit-platform-commons";
    private static final String LAUNCHER = "org.junit.platform:junit-platform-launcher";

    private final RepositorySystem repositories;
    private final MojoExecutionEvent event;
    private final List<Map<String, Object>> entries = new ArrayList<>();
    private final Map<String, String> versions = new LinkedHashMap<>();

    TestClassPath(RepositorySystem repositories, MojoExecutionEvent event, Parameters surefire) throws Exception {
        this.repositories = repositories;
        this.event = event;
        add(surefire.get("testClassesDirectory"), null);
        add(surefire.get("classesDirectory"), null);
        for (Artifact artifact : event.getProject().getArtifacts()) {
            if (artifact.getArtifactHandler().isAddedToClasspath() && !isExcluded(artifact, surefire)) {
                String id = id(artifact.getGroupId(), artifact.getArtifactId(), artifact.getClassifier());
                versions.put(id, artifact.getBaseVersion());
                add(artifact.getFile(), id);
            }
        }
        for (String elements : surefire.list("additionalClasspathElements")) {
            for (String element : elements.split(",")) {
                add(element.trim(), null);
            }
        }
        Object additional = surefire.get("additionalClasspathDependencies");
        for (Object dependency : additional == null ? new ArrayList<>() : (List<?>) additional) {
            resolve((Dependency) dependency);
        }
    }

    List<Map<String, Object>> entries() {
        return entries;
    }

    /** Adds the launcher, and the engines that the project leaves to Surefire. */
    void completePlatform() throws DependencyResolutionException {
        for (Dependency dependency : event.getExecution().getPlugin().getDependencies()) {
            if (dependency.getGroupId().startsWith("org.junit") && dependency.getArtifactId().endsWith("-engine")) {
                resolve(dependency);
            }
        }
        if (versions.containsKey(JUPITER_API) && !versions.containsKey(JUPITER_ENGINE)) {
            resolve(JUPITER_ENGINE, versions.get(JUPITER_API));
            if (versions.containsKey("junit:junit") && !versions.containsKey(VINTAGE_ENGINE)) {
                resolve(VINTAGE_ENGINE, versions.get(JUPITER_API));
            }
        }
        if (versions.containsKey(PLATFORM_COMMONS) && !versions.containsKey(LAUNCHER)) {
            resolve(LAUNCHER, versions.get(PLATFORM_COMMONS));
        }
    }

    private static boolean isExcluded(Artifact artifact, Parameters surefire) throws IllegalAccessException {
        String scope = surefire.text("classpathDependencyScopeExclude");
        if (!scope.isEmpty() && new ScopeArtifactFilter(scope).include(artifact)) {
            return true;
        }
        for (String pattern : surefire.list("classpathDependencyExcludes")) {
            String regex = pattern.trim().replace(".", "\\.").replace("*", "[^:]*") + "(:.*)?";
            if (artifact.getId().matches(regex)) {
                return true;
            }
        }
        return false;
    }

    private void resolve(Dependency dependency) throws DependencyResolutionException {
        resolve(dependency.getGroupId() + ":" + dependency.getArtifactId(), dependency.getVersion());
    }

    private void resolve(String coordinates, String version) throws DependencyResolutionException {
        CollectRequest request = new CollectRequest();
        request.addDependency(
                new org.eclipse.aether.graph.Dependency(new DefaultArtifact(coordinates + ":" + version), "runtime"));
        request.setRepositories(event.getProject().getRemoteProjectRepositories());
        for (ArtifactResult result : repositories
                .resolveDependencies(event.getSession().getRepositorySession(), new DependencyRequest(request, null))
                .getArtifactResults()) {
            org.eclipse.aether.artifact.Artifact artifact = result.getArtifact();
            String id = id(artifact.getGroupId(), artifact.getArtifactId(), artifact.getClassifier());
            if (versions.putIfAbsent(id, artifact.getBaseVersion()) == null) {
                add(artifact.getFile(), id);
            }
        }
    }

    private static String id(String group, String artifact, String classifier) {
        return group + ":" + artifact + (classifier == null || classifier.isEmpty() ? "" : ":" + classifier);
    }

    private void add(Object path, String library) {
        if (path != null) {
            Map<String, Object> entry = new LinkedHashMap<>();
            entry.put("path", path);
            entry.put("library", library);
            entries.add(entry);
        }
    }
}
