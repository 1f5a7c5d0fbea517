package rtscope.maven;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.metadata.Metadata;
import org.eclipse.aether.repository.LocalArtifactRegistration;
import org.eclipse.aether.repository.LocalArtifactRequest;
import org.eclipse.aether.repository.LocalArtifactResult;
import org.eclipse.aether.repository.LocalMetadataRegistration;
import org.eclipse.aether.repository.LocalMetadataRequest;
import org.eclipse.aether.repository.LocalMetadataResult;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.LocalRepositoryManager;
import org.eclipse.aether.repository.RemoteRepository;

/**
 * Sends what a build installs to the folder that {@code RTSCOPE_INSTALLS} names, where later steps of the build
 * find it first. An old commit's jar would otherwise replace the one in the user's local repository. Downloads
 * still go to that repository.
 */
@Named("rtscope-private-installs")
@Singleton
public final class PrivateInstalls extends AbstractMavenLifecycleParticipant {
    private final RepositorySystem repositories;

    @Inject
    public PrivateInstalls(RepositorySystem repositories) {
        this.repositories = repositories;
    }

    @Override
    public void afterSessionStart(MavenSession maven) {
        RepositorySystemSession session = maven.getRepositorySession();
        if (session instanceof DefaultRepositorySystemSession) {
            LocalRepository folder = new LocalRepository(new File(System.getenv("RTSCOPE_INSTALLS")), "simple");
            LocalRepositoryManager ours = repositories.newLocalRepositoryManager(session, folder);
            ((DefaultRepositorySystemSession) session)
                    .setLocalRepositoryManager(new Overlay(session.getLocalRepositoryManager(), ours));
        } else {
            // The session of Maven 4 cannot be changed. Its modules find each other without installing.
            maven.getUserProperties().setProperty("maven.install.skip", "true");
        }
    }

    /** The user's local repository, with our folder laid over it for all that is installed. */
    private static final class Overlay implements LocalRepositoryManager {
        private final LocalRepositoryManager users;
        private final LocalRepositoryManager ours;

        Overlay(LocalRepositoryManager users, LocalRepositoryManager ours) {
            this.users = users;
            this.ours = ours;
        }

        /** Maven takes every path to start at the user's repository, so the way to ours leads up from there. */
        private String fromUsers(String pathInOurs) {
            File start = users.getRepository().getBasedir();
            start.mkdirs();
            try {
                Path target = ours.getRepository().getBasedir().toPath().resolve(pathInOurs);
                return start.toPath().toRealPath().relativize(target).toString();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public LocalRepository getRepository() {
            return users.getRepository();
        }

        @Override
        public String getPathForLocalArtifact(Artifact artifact) {
            String usual = users.getPathForLocalArtifact(artifact);
            String path = ours.getPathForLocalArtifact(artifact);
            // Some plugins ask for this path in order to read a downloaded artifact.
            boolean isOurs = isInstalling() || new File(ours.getRepository().getBasedir(), path).exists();
            return isOurs ? fromUsers(path) : usual;
        }

        private static boolean isInstalling() {
            for (StackTraceElement caller : new Throwable().getStackTrace()) {
                if (caller.getClassName().equals("org.eclipse.aether.internal.impl.DefaultInstaller")) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public String getPathForRemoteArtifact(Artifact artifact, RemoteRepository repository, String context) {
            return users.getPathForRemoteArtifact(artifact, repository, context);
        }

        @Override
        public String getPathForLocalMetadata(Metadata metadata) {
            return isInstalling()
                    ? fromUsers(ours.getPathForLocalMetadata(metadata))
                    : users.getPathForLocalMetadata(metadata);
        }

        @Override
        public String getPathForRemoteMetadata(Metadata metadata, RemoteRepository repository, String context) {
            return users.getPathForRemoteMetadata(metadata, repository, context);
        }

        @Override
        public LocalArtifactResult find(RepositorySystemSession session, LocalArtifactRequest request) {
            LocalArtifactResult installed = ours.find(session, request);
            return installed.isAvailable() ? installed : users.find(session, request);
        }

        @Override
        public void add(RepositorySystemSession session, LocalArtifactRegistration registration) {
            (registration.getRepository() == null ? ours : users).add(session, registration);
        }

        @Override
        public LocalMetadataResult find(RepositorySystemSession session, LocalMetadataRequest request) {
            LocalMetadataResult installed = ours.find(session, request);
            return installed.getFile() != null ? installed : users.find(session, request);
        }

        @Override
        public void add(RepositorySystemSession session, LocalMetadataRegistration registration) {
            (registration.getRepository() == null ? ours : users).add(session, registration);
        }
    }
}
