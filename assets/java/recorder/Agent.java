package java.rtscope;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;

/** Swaps in the classes that rtscope has rewritten, whichever loader defines them. */
public final class Agent implements ClassFileTransformer {
    static int probeCount;
    /** Roughly; a lost update does no harm. */
    static int definedClasses;

    private static final Map<String, List<Image>> SUBJECT = new HashMap<>();
    /** The subject's classes by their names in Java, each with whether the compiler has numbered it. */
    private static final Map<String, Boolean> NAMES = new HashMap<>();
    private static final Map<String, byte[]> HOOKED = new HashMap<>();

    private static final class Image {
        int id;
        int originalChecksum;
        byte[] probed;
    }

    private Agent() {}

    public static void premain(String imagesFile, Instrumentation instrumentation) throws Exception {
        read(imagesFile);
        Recorder.prepare();
        // A class that is first needed within a transformation could not be loaded there.
        Mutant.use(null);
        openRecorderToPlatform(instrumentation);
        instrumentation.addTransformer(new Agent());
        List<ClassDefinition> loaded = new ArrayList<>();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            byte[] hooked = HOOKED.get(type.getName().replace('.', '/'));
            if (hooked != null) {
                loaded.add(new ClassDefinition(type, hooked));
            }
        }
        instrumentation.redefineClasses(loaded.toArray(new ClassDefinition[0]));
    }

    static boolean isSubject(Class<?> type) {
        return type.getClassLoader() != null && isSubject(ClassHooks.nameOf(type));
    }

    static boolean isSubject(String className) {
        return NAMES.containsKey(className);
    }

    /** Whether it is one of the subject's anonymous or local classes. */
    static boolean isNumbered(String className) {
        return Boolean.TRUE.equals(NAMES.get(className));
    }

    private static void read(String file) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
            probeCount = in.readInt();
            for (int left = in.readInt(); left > 0; left--) {
                HOOKED.put(new String(bytes(in), StandardCharsets.UTF_8), bytes(in));
            }
            int count = in.readInt();
            for (int id = 0; id < count; id++) {
                String name = new String(bytes(in), StandardCharsets.UTF_8);
                Image image = new Image();
                image.id = id;
                image.originalChecksum = in.readInt();
                image.probed = bytes(in);
                SUBJECT.putIfAbsent(name, new ArrayList<>());
                SUBJECT.get(name).add(image);
                NAMES.put(name.replace('/', '.'), hasNumber(name));
            }
        }
    }

    private static boolean hasNumber(String name) {
        for (int at = 1; at < name.length(); at++) {
            if (name.charAt(at - 1) == '$' && Character.isDigit(name.charAt(at))) {
                return true;
            }
        }
        return false;
    }

    static byte[] bytes(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    /** From Java 9 on, the hooks in java.base may call only modules that it reads. */
    private static void openRecorderToPlatform(Instrumentation instrumentation) throws Exception {
        if (System.getProperty("java.specification.version").startsWith("1.")) {
            return;
        }
        Object base = Class.class.getMethod("getModule").invoke(Object.class);
        Object own = Class.class.getMethod("getModule").invoke(Agent.class);
        Instrumentation.class
                .getMethod("redefineModule", base.getClass(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, base, Collections.singleton(own), Collections.emptyMap(),
                        Collections.emptyMap(), Collections.emptySet(), Collections.emptyMap());
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (name == null || redefined != null) {
            return null;
        }
        byte[] hooked = HOOKED.get(name);
        if (hooked != null || loader == null) {
            return hooked;
        }
        definedClasses++;
        List<Image> images = SUBJECT.get(name);
        CodeSource source = domain == null ? null : domain.getCodeSource();
        boolean hasFile = source != null
                && source.getLocation() != null
                && "file".equals(source.getLocation().getProtocol());
        String origin = hasFile ? Recorder.pathOf(source.getLocation()) : "";
        if (Harness.holds(origin)) {
            return null;
        }
        if (loader == Recorder.systemLoader && hasFile && Recorder.isShared()) {
            Recorder.spoil("the system class loader defined " + name);
        }
        byte[] mutated = Mutant.insteadOf(name, bytes);
        if (mutated != null) {
            return mutated;
        }
        if (images != null) {
            CRC32 checksum = new CRC32();
            checksum.update(bytes);
            for (Image image : images) {
                if (image.probed.length > 0 && image.originalChecksum == (int) checksum.getValue()) {
                    Recorder.record("class", Integer.toString(image.id));
                    return image.probed;
                }
            }
            if (new String(bytes, StandardCharsets.ISO_8859_1).contains("java/rtscope/Probes")) {
                for (Image image : images) {
                    Recorder.record("class", Integer.toString(image.id));
                }
                return null;
            }
            Recorder.record("altered", name.replace('/', '.'));
        }
        if (hasFile) {
            // JUnit 4 loads this one class of Hamcrest whether or not the test uses any.
            Recorder.record("library", origin, name.equals("org/hamcrest/SelfDescribing") ? name : "");
        }
        if (images == null && !origin.endsWith(".jar")) {
            Recorder.record("defined", name);
        }
        return null;
    }
}
