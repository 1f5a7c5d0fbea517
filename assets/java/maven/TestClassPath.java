package rtscope.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ScopeArtifactFilter;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Dependency;
import org.apache.maven.project.MavenProject;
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
    private static final String PLATFORM_COMMONS = "org.junit.platform:junit-platform-commons";
    private static final String LAUNCHER = "org.junit.platform:junit-platform-launcher";

    private final RepositorySystem repositories;
    private final MojoExecutionEvent event;
    private final List<Map<String, Object>> entries = new ArrayList<>();
    private final List<File> scanned = new ArrayList<>();
    private final Map<String, String> versions = new LinkedHashMap<>();

    TestClassPath(RepositorySystem repositories, MojoExecutionEvent event, Parameters surefire) throws Exception {
        this.repositories = repositories;
        this.event = event;
        add(surefire.get("testClassesDirectory"), null);
        Object classes = surefire.get("classesDirectory");
        add(classes == null ? event.getProject().getBuild().getOutputDirectory() : classes, null);
        for (Artifact artifact : event.getProject().getArtifacts()) {
            if (artifact.getArtifactHandler().isAddedToClasspath() && !isExcluded(artifact, surefire)) {
                String id = id(artifact.getGroupId(), artifact.getArtifactId(), artifact.getClassifier());
                versions.put(id, artifact.getBaseVersion());
                add(artifact.getFile(), id);
                if (matches(artifact, surefire.list("dependenciesToScan"))) {
                    scanned.add(artifact.getFile());
                }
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

    /** The dependencies in which Surefire looks for tests too. */
    List<File> scanned() {
        return scanned;
    }

    void addIfAbsent(Artifact artifact) {
        String id = id(artifact.getGroupId(), artifact.getArtifactId(), artifact.getClassifier());
        if (versions.putIfAbsent(id, artifact.getBaseVersion()) == null) {
            add(artifact.getFile(), id);
        }
    }

    /** Adds the launcher. Unless Surefire has named its engines, it adds those that version 2 would. */
    void completePlatform(boolean hasEngines) throws DependencyResolutionException {
        if (!hasEngines) {
            for (Dependency dependency : event.getExecution().getPlugin().getDependencies()) {
                if (dependency.getArtifactId().endsWith("-engine")) {
                    resolve(dependency);
                }
            }
            if (versions.containsKey(JUPITER_API) && !versions.containsKey(JUPITER_ENGINE)) {
                resolve(JUPITER_ENGINE, versions.get(JUPITER_API));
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
        return matches(artifact, surefire.list("classpathDependencyExcludes"));
    }

    /** A pattern is a group and an artifact, and may go on with the type, the classifier and the version. */
    private static boolean matches(Artifact artifact, List<String> patterns) {
        for (String pattern : patterns) {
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
            entry.put("packed_from", packedFrom(new File(path.toString())));
            entries.add(entry);
        }
    }

    /** The folder of classes that a jar was made of, if it is one of this build's. */
    private List<String> packedFrom(File jar) {
        for (MavenProject project : event.getSession().getProjects()) {
            if (jar.isFile() && jar.equals(project.getArtifact().getFile())) {
                return Collections.singletonList(project.getBuild().getOutputDirectory());
            }
        }
        return Collections.emptyList();
    }
}
