package rtscope.compiling;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Which unchanged sources may compile differently because other classes have changed. It goes by the words of a
 * source, and not by its class files, which do not show where an inlined constant came from.
 *
 * <ul>
 *   <li>If a member of a class has changed, that is each source with the member's name.
 *   <li>If anything else has changed in its declaration, that is each source with the name of the class, or of a
 *       class whose declarations lead to it.
 *   <li>If its class file has changed at all, that is each source of a subtype, whose bridge methods copy from it.
 * </ul>
 */
public final class Impact {
    /** A loop and a try statement call these without naming them. */
    private static final List<String> IMPLICIT_METHODS = Arrays.asList("iterator", "close");

    private final Set<String> words = new HashSet<>();
    /** The classes whose files differ, and their subtypes. */
    private final Set<String> changedHierarchy = new HashSet<>();

    /** Each map holds the classes that a compilation sees, by their names. */
    public Impact(Map<String, ClassApi> before, Map<String, ClassApi> after) {
        Set<String> redeclared = new HashSet<>();
        for (String name : union(before.keySet(), after.keySet())) {
            ClassApi old = before.get(name);
            ClassApi now = after.get(name);
            boolean isSame = old != null && now != null && old.digest.equals(now.digest);
            if (isSame || (old == null || old.isLocal) && (now == null || now.isLocal)) {
                continue;
            }
            changedHierarchy.add(name);
            if (old == null || now == null || !old.header.equals(now.header) || !addChangedMembers(old, now)) {
                redeclared.add(Words.last(name));
            }
            if (now == null && name.contains("/")) {
                // An import of the whole package fails once that is empty.
                words.add(Words.last(name.substring(0, name.lastIndexOf('/'))));
            }
        }
        addSubtypes(after.values());
        addClassesThatLeadTo(redeclared, after.values());
    }

    /** Whether a source is affected that has compiled to these classes. */
    public boolean reaches(Path source, Collection<ClassApi> classes) throws IOException {
        for (ClassApi each : classes) {
            if (!Collections.disjoint(each.supertypes, changedHierarchy)) {
                return true;
            }
        }
        return !words.isEmpty() && !Collections.disjoint(Words.ofSource(source), words);
    }

    /** The same for a source that did not compile, so that its supertypes are not known. */
    public boolean reachesBroken(Path source) throws IOException {
        Set<String> own = Words.ofSource(source);
        return !Collections.disjoint(own, words) || changedHierarchy.stream().map(Words::last).anyMatch(own::contains);
    }

    /** Returns false if a change can affect a source that lacks the member's name. */
    private boolean addChangedMembers(ClassApi old, ClassApi now) {
        if (now.hasImplicitUses) {
            return new ArrayList<>(old.members.entrySet()).equals(new ArrayList<>(now.members.entrySet()));
        }
        for (String member : union(old.members.keySet(), now.members.keySet())) {
            if (!Objects.equals(old.members.get(member), now.members.get(member))) {
                if (IMPLICIT_METHODS.contains(member)) {
                    return false;
                }
                words.add(Words.last(member.equals("<init>") ? now.name : member));
            }
        }
        return true;
    }

    private void addSubtypes(Collection<ClassApi> classes) {
        for (boolean hasGrown = true; hasGrown; ) {
            hasGrown = false;
            for (ClassApi each : classes) {
                hasGrown |= !Collections.disjoint(each.supertypes, changedHierarchy) && changedHierarchy.add(each.name);
            }
        }
    }

    /** A source can use a class that it never names, such as the one that a method returns. */
    private void addClassesThatLeadTo(Set<String> reached, Collection<ClassApi> classes) {
        Map<ClassApi, Set<String>> declarations = new HashMap<>();
        for (boolean hasGrown = !reached.isEmpty(); hasGrown; ) {
            hasGrown = false;
            for (ClassApi each : classes) {
                Set<String> named =
                        declarations.computeIfAbsent(each, it -> Words.ofDeclarations(it.header + it.members.values()));
                hasGrown |= !each.isLocal && !Collections.disjoint(reached, named) && reached.add(Words.last(each.name));
            }
        }
        words.addAll(reached);
    }

    private static Set<String> union(Set<String> some, Set<String> others) {
        Set<String> all = new HashSet<>(some);
        all.addAll(others);
        return all;
    }
}
