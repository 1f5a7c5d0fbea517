import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.pitest.classinfo.CachingByteArraySource;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ClassName;
import org.pitest.classpath.ClassPathByteArraySource;
import org.pitest.classpath.ClassloaderByteArraySource;
import org.pitest.classpath.CodeSource;
import org.pitest.coverage.CoverageDatabase;
import org.pitest.coverage.NoCoverage;
import org.pitest.mutationtest.EngineArguments;
import org.pitest.mutationtest.MutationConfig;
import org.pitest.mutationtest.build.MutationInterceptor;
import org.pitest.mutationtest.build.MutationSource;
import org.pitest.mutationtest.build.TestPrioritiser;
import org.pitest.mutationtest.config.PluginServices;
import org.pitest.mutationtest.config.ReportOptions;
import org.pitest.mutationtest.config.SettingsFactory;
import org.pitest.mutationtest.engine.Mutater;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.MutationIdentifier;
import org.pitest.mutationtest.engine.gregor.MethodMutatorFactory;
import org.pitest.mutationtest.engine.gregor.config.Mutator;

/**
 * Has PIT find its default mutants, with its default filters, and writes a seeded sample of them.
 *
 * <p>Arguments: a folder, a seed and the size of the sample. The folder holds the files {@code class-path},
 * {@code code-folders} and {@code classes}, with one entry a line. It gets a class file for each mutant, named by
 * its number, and the file {@code mutants}. That has the number of all mutants, and then a line for each drawn one.
 */
public final class DrawMutants {
    private static final int CACHED_CLASSES = 200;

    private DrawMutants() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Paths.get(arguments[0]);
        List<String> classes = Files.readAllLines(folder.resolve("classes"));
        ReportOptions options = new ReportOptions();
        options.setClassPathElements(Files.readAllLines(folder.resolve("class-path")));
        options.setCodePaths(Files.readAllLines(folder.resolve("code-folders")));
        options.setTargetClasses(classes);
        // PIT's command and its Maven plugin both switch this on.
        options.setDetectInlinedCode(true);
        SettingsFactory settings = new SettingsFactory(options, PluginServices.makeForContextLoader());
        ClassByteArraySource bytes = classFiles(options);
        MutationConfig config =
                new MutationConfig(settings.createEngine().createEngine(EngineArguments.arguments()), null);

        // The order of the hashes is random, and does not depend on the size of the sample.
        Map<String, MutationDetails> byHash = new TreeMap<>();
        MutationSource source = mutationSource(options, settings, config, bytes);
        for (String name : classes) {
            for (MutationDetails mutant : source.createMutations(ClassName.fromString(name))) {
                byHash.put(hash(arguments[1], mutant.getId()), mutant);
            }
        }

        Mutater mutater = config.createMutator(bytes);
        List<String> lines = new ArrayList<>(Arrays.asList(Integer.toString(byHash.size())));
        for (MutationDetails mutant : byHash.values()) {
            int number = lines.size();
            if (number > Integer.parseInt(arguments[2])) {
                break;
            }
            Files.write(folder.resolve(number + ".class"), mutater.getMutation(mutant.getId()).getBytes());
            lines.add(describe(mutant));
        }
        Files.write(folder.resolve("mutants"), lines);
    }

    /** The project's class files, and then those of the JDK. */
    private static ClassByteArraySource classFiles(ReportOptions options) {
        ClassByteArraySource project = new ClassPathByteArraySource(options.getClassPath());
        ClassByteArraySource platform = ClassloaderByteArraySource.fromContext();
        return new CachingByteArraySource(name -> {
            Optional<byte[]> found = project.getBytes(name);
            return found.isPresent() ? found : platform.getBytes(name);
        }, CACHED_CLASSES);
    }

    private static MutationSource mutationSource(
            ReportOptions options, SettingsFactory settings, MutationConfig config, ClassByteArraySource bytes) {
        CodeSource code = settings.createCodeSource(options.getMutationClassPaths());
        CoverageDatabase coverage = new NoCoverage();
        TestPrioritiser noTests = mutant -> new ArrayList<>();
        MutationInterceptor filters =
                settings.getInterceptor().createInterceptor(options, coverage, bytes, noTests, code);
        filters.initialise(code);
        return new MutationSource(config, noTests, bytes, filters);
    }

    private static String hash(String seed, MutationIdentifier id) throws Exception {
        String text = String.join(" ", seed, id.getClassName().asInternalName(), id.getLocation().getMethodName(),
                id.getLocation().getMethodDesc(), id.getMutator(), id.getIndexes().toString());
        byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
        return Base64.getEncoder().encodeToString(hash);
    }

    private static String describe(MutationDetails mutant) {
        MutationIdentifier id = mutant.getId();
        String operator = id.getMutator();
        for (MethodMutatorFactory mutator : Mutator.newDefaults()) {
            if (mutator.getGloballyUniqueId().equals(id.getMutator())) {
                operator = mutator.getName();
            }
        }
        return String.join("\t", id.getClassName().asInternalName(), id.getLocation().getMethodName(),
                id.getLocation().getMethodDesc(), Integer.toString(mutant.getLineNumber()),
                Integer.toString(id.getFirstIndex()), operator, mutant.getDescription());
    }
}
