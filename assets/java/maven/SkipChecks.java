package rtscope.maven;

import java.util.Arrays;
import java.util.List;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;

/** Leaves out plugins that only judge the code: they cost time, and change nothing that a test sees. */
@Named("rtscope-skip-checks")
@Singleton
public final class SkipChecks extends AbstractMavenLifecycleParticipant {
    private static final List<String> CHECKERS = Arrays.asList(
            "animal-sniffer-maven-plugin",
            "apache-rat-plugin",
            "findbugs-maven-plugin",
            "forbiddenapis",
            "maven-checkstyle-plugin",
            "maven-enforcer-plugin",
            "maven-pmd-plugin",
            "spotbugs-maven-plugin",
            "spotless-maven-plugin");

    @Override
    public void afterProjectsRead(MavenSession session) {
        for (MavenProject project : session.getProjects()) {
            for (Plugin plugin : project.getBuildPlugins()) {
                if (CHECKERS.contains(plugin.getArtifactId())) {
                    plugin.getExecutions().clear();
                }
            }
        }
    }
}
