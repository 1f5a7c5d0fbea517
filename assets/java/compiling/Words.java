package rtscope.compiling;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the names that a text may use, without parsing it. A word is a run of ASCII letters, digits and
 * underscores, so the encoding of a source does not matter, and a nested class has a word of its own.
 */
final class Words {
    /** Stands for a name without any word, and is in every text. */
    static final String UNKNOWN = "";

    private static final Pattern WORD = Pattern.compile("\\w+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\u+(\\p{XDigit}{4})");
    /** A descriptor writes the class B of the unnamed package as LB; with nothing before it but other types. */
    private static final Pattern UNPACKAGED_TYPE = Pattern.compile("L(?=(\\w+)[;<$])");

    private Words() {}

    static Set<String> ofSource(Path file) throws IOException {
        // UTF-16 has a zero beside each ASCII letter.
        String text = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1).replace("\0", "");
        StringBuffer unescaped = new StringBuffer();
        Matcher escape = ESCAPE.matcher(text);
        while (escape.find()) {
            escape.appendReplacement(unescaped, "");
            unescaped.append((char) Integer.parseInt(escape.group(1), 16));
        }
        return in(escape.appendTail(unescaped));
    }

    /** The text holds names, descriptors and signatures as a class file has them. */
    static Set<String> ofDeclarations(String text) {
        Set<String> words = in(text);
        for (Matcher type = UNPACKAGED_TYPE.matcher(text); type.find(); ) {
            words.add(type.group(1));
        }
        return words;
    }

    /** The word that every use of the name has, such as C for a/B$C. */
    static String last(String name) {
        String simple = name.substring(name.lastIndexOf('/') + 1);
        String word = UNKNOWN;
        if (simple.chars().allMatch(letter -> letter < 128)) {
            for (Matcher found = WORD.matcher(simple); found.find(); ) {
                word = found.group();
            }
        }
        return word;
    }

    private static Set<String> in(CharSequence text) {
        Set<String> words = new HashSet<>();
        words.add(UNKNOWN);
        for (Matcher word = WORD.matcher(text); word.find(); ) {
            words.add(word.group());
        }
        return words;
    }
}
