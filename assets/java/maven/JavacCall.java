package rtscope.maven;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.apache.maven.execution.MavenSession;
import rtscope.compiling.Digests;
import rtscope.compiling.Folders;
import rtscope.compiling.Recompilation;

/** One call of javac that Maven's compiler plugin is about to make. */
final class JavacCall {
    /** With these, a class depends on nothing but the sources and the class path, and no warning is an error. */
    private static final Pattern PLAIN_SWITCH = Pattern.compile(
            "-g(:.*)?|-nowarn|-deprecation|-O|-parameters|-proc:(none|full)|-Xlint(:.*)?|-Xpkginfo:.*|--enable-preview"
                    + "|-XDuseUnsharedTable=true");
    private static final List<String> PLAIN_WITH_VALUE = Arrays.asList(
            "-d", "-s", "-classpath", "-sourcepath", "-source", "-target", "--release", "-encoding",
            "--module-version", "-Xmaxerrs", "-Xmaxwarns");
    /** The compiler runs what such a file lists, and that may write anything. */
    private static final List<String> SERVICES = Arrays.asList(
            "META-INF/services/javax.annotation.processing.Processor", "META-INF/services/com.sun.source.util.Plugin");

    private final Parameters compiler;
    private final Object configuration;
    private final Parameters configured;
    private final MavenSession session;
    private boolean hasOurOptions;

    JavacCall(Object compiler, Object configuration, MavenSession session) {
        this.compiler = new Parameters(compiler);
        this.configuration = configuration;
        this.configured = new Parameters(configuration);
        this.session = session;
    }

    static boolean isSuccess(Object result) throws ReflectiveOperationException {
        return (Boolean) new Parameters(result).call("isSuccess");
    }

    /** Null unless it is safe to compile only a part of the sources. */
    Recompilation asRecompilation(Path keptIn) throws IOException, ReflectiveOperationException {
        Path output = Paths.get(configured.text("outputLocation"));
        List<String> options = plainOptions();
        Map<String, Path> sources = sources();
        if (options == null || sources == null || !Folders.files(output, ".class").isEmpty()) {
            return null;
        }
        boolean mayProcess = !options.contains("-proc:none");
        List<Path> classPath = new ArrayList<>();
        for (String entry : configured.list("classpathEntries")) {
            Path path = Paths.get(entry);
            if (mayProcess && hasServices(path)) {
                return null;
            }
            classPath.add(path);
            options.add(identity(path));
        }
        options.addAll(Arrays.asList(
                System.getProperty("java.home"), System.getProperty("java.runtime.version"),
                System.getProperty("file.encoding"), configured.text("executable")));
        String name = Digests.of(placeless(output.toString()).getBytes(StandardCharsets.UTF_8));
        return new Recompilation(sources, classPath, placeless(options.toString()), output, keptIn.resolve(name));
    }

    /** Compiles those sources, and reads the others only for their declarations. */
    boolean compileOnly(Collection<Path> sources) {
        Set<File> files = new LinkedHashSet<>();
        sources.forEach(source -> files.add(source.toFile()));
        try {
            if (!hasOurOptions) {
                // They make no difference to a later call with all sources.
                configured.call("addCompilerCustomArgument", "-implicit:none", null);
                configured.call("addCompilerCustomArgument", "-Xprefer:source", null);
                hasOurOptions = true;
            }
            Object all = configured.get("sourceFiles");
            configured.set("sourceFiles", files);
            try {
                return isSuccess(compiler.call("performCompile", configuration));
            } finally {
                configured.set("sourceFiles", all);
            }
        } catch (ReflectiveOperationException failed) {
            return false;
        }
    }

    /** The command line without the sources. Null if it has an option that is not known to be harmless. */
    private List<String> plainOptions() throws ReflectiveOperationException {
        List<String> options = new ArrayList<>();
        String[] arguments = (String[]) compiler.call("createCommandLine", configuration);
        for (Iterator<String> rest = Arrays.asList(arguments).iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            if (PLAIN_WITH_VALUE.contains(argument)) {
                options.add(argument + " " + rest.next());
            } else if (PLAIN_SWITCH.matcher(argument).matches()) {
                options.add(argument);
            } else if (!argument.endsWith(".java") || argument.endsWith("module-info.java")) {
                return null;
            }
        }
        return options;
    }

    /** By their paths below their roots. Null if the roots hold others too, or two of one path. */
    private Map<String, Path> sources() throws IOException, IllegalAccessException {
        Map<String, Path> found = new TreeMap<>();
        Set<String> files = new HashSet<>();
        for (String root : new LinkedHashSet<>(configured.list("sourceLocations"))) {
            Map<String, Path> below = Folders.files(Paths.get(root), ".java");
            found.putAll(below);
            below.values().forEach(file -> files.add(file.toString()));
        }
        boolean areListed = files.equals(new HashSet<>(configured.list("sourceFiles")));
        return areListed && found.size() == files.size() ? found : null;
    }

    private static boolean hasServices(Path entry) throws IOException {
        if (!Files.isRegularFile(entry)) {
            return SERVICES.stream().anyMatch(service -> Files.exists(entry.resolve(service)));
        }
        try (ZipFile jar = new ZipFile(entry.toFile())) {
            return SERVICES.stream().anyMatch(service -> jar.getEntry(service) != null);
        }
    }

    /** What tells a jar from another at the same path. A folder is compared class by class. */
    private String identity(Path entry) throws IOException {
        if (!Files.isRegularFile(entry)) {
            return "";
        }
        boolean isDownloaded = entry.normalize().startsWith(session.getLocalRepository().getBasedir());
        return isDownloaded && !entry.toString().contains("SNAPSHOT")
                ? Files.size(entry) + " " + Files.getLastModifiedTime(entry)
                : Digests.of(Files.readAllBytes(entry));
    }

    /** The checkout may lie elsewhere the next time. */
    private String placeless(String text) {
        return text.replace(session.getExecutionRootDirectory(), "");
    }
}
