package rtscope.compiling;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the compiler sees of a class file while it compiles other code. */
public final class ClassApi implements Serializable {
    private static final long serialVersionUID = 1;

    private static final int INTERFACE = 0x200;
    private static final int SYNTHETIC = 0x1000;
    private static final int ANNOTATION = 0x2000;
    private static final int ENUM = 0x4000;

    /** The JVM's name for it, such as a/B$C. */
    public final String name;
    /** A digest of the whole class file. */
    final String digest;
    final List<String> supertypes = new ArrayList<>();
    /** All but the members, as text. */
    final String header;
    /** The modifiers, types, exceptions and constant values of the members that have each name, as text. */
    final Map<String, String> members = new LinkedHashMap<>();
    /** Whether code can rely on its members without naming them, as a lambda or a switch does. */
    final boolean hasImplicitUses;
    /** Whether no other source can name it, as with an anonymous class. */
    boolean isLocal;
    /** The name of its source file, or null if it was compiled without debug data. */
    private String sourceFile;

    private transient DataInputStream in;
    /** Each entry of the constant pool as text. An Integer is the index of another entry. */
    private transient Object[] pool;

    public ClassApi(byte[] bytes) throws IOException {
        digest = Digests.of(bytes);
        in = new DataInputStream(new ByteArrayInputStream(bytes));
        in.readLong();
        readPool();
        int access = in.readUnsignedShort();
        name = constant();
        supertypes.add(constant());
        supertypes.addAll(constants());
        readMembers();
        readMembers();
        String attributes = attributes();
        isLocal |= (access & SYNTHETIC) != 0;
        hasImplicitUses = (access & (INTERFACE | ENUM)) != 0 || supertypes.contains("java/lang/Record");
        // The retention, targets and defaults of an annotation show only in the digest.
        header = access + " " + name + " " + supertypes + attributes + ((access & ANNOTATION) != 0 ? digest : "");
    }

    /** Where its source lies below a root, if it lies in its package's folder. Null if that is not known. */
    public String sourcePath() {
        return sourceFile == null ? null : name.substring(0, name.lastIndexOf('/') + 1) + sourceFile;
    }

    /** Whether it shares the file of another class, so that the compiler cannot find its source by its name. */
    public boolean isAuxiliary() {
        String named = sourcePath().replaceFirst("\\.java$", "");
        return !name.equals(named) && !name.startsWith(named + "$");
    }

    private void readPool() throws IOException {
        pool = new Object[in.readUnsignedShort()];
        pool[0] = "";
        for (int index = 1; index < pool.length; index++) {
            int tag = in.readUnsignedByte();
            if (tag == 1) {
                pool[index] = in.readUTF();
            } else if (tag == 3 || tag == 4) {
                pool[index] = String.valueOf(in.readInt());
            } else if (tag == 5 || tag == 6) {
                // A long or a double takes two entries.
                pool[index++] = String.valueOf(in.readLong());
            } else if (tag == 7 || tag == 8 || tag == 16 || tag == 19 || tag == 20) {
                pool[index] = in.readUnsignedShort();
            } else {
                // The others serve only the code of methods. A method handle has three bytes, and the rest four.
                in.skipBytes(tag == 15 ? 3 : 4);
            }
        }
    }

    private String constant() throws IOException {
        Object entry = pool[in.readUnsignedShort()];
        return (String) (entry instanceof Integer ? pool[(Integer) entry] : entry);
    }

    private List<String> constants() throws IOException {
        List<String> all = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            all.add(constant());
        }
        return all;
    }

    /** Reads the fields, or the methods. */
    private void readMembers() throws IOException {
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            int access = in.readUnsignedShort();
            String member = constant();
            String text = access + " " + constant() + attributes() + "\n";
            if ((access & SYNTHETIC) == 0 && !member.equals("<clinit>")) {
                members.merge(member, text, String::concat);
            }
        }
    }

    private String attributes() throws IOException {
        StringBuilder text = new StringBuilder();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            String attribute = constant();
            int length = in.readInt();
            if (attribute.equals("ConstantValue") || attribute.equals("Signature")) {
                text.append(' ').append(attribute).append(' ').append(constant());
            } else if (attribute.equals("Exceptions") || attribute.equals("PermittedSubclasses")) {
                text.append(' ').append(attribute).append(constants());
            } else if (attribute.equals("InnerClasses")) {
                text.append(ownNesting());
            } else if (attribute.equals("SourceFile")) {
                sourceFile = constant();
            } else {
                isLocal |= attribute.equals("EnclosingMethod");
                in.skipBytes(length);
            }
        }
        return text.toString();
    }

    /** The true modifiers of a nested class stand in the list of all nested classes that its code uses. */
    private String ownNesting() throws IOException {
        String nesting = "";
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            String nested = constant();
            String entry = " in " + constant() + " as " + constant() + " " + in.readUnsignedShort();
            if (nested.equals(name)) {
                nesting = entry;
            }
        }
        return nesting;
    }
}
