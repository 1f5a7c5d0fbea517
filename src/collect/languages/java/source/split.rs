//! Splits a test class into one class for each test method, as the study of generated tests needs.

use std::collections::HashSet;

use super::outline::{MemberDeclaration, Outline, Tokens};
use super::{SourceFile, path_of};

/// One file for each test method, and one for each other top-level type. Each class keeps the
/// fields, set-up and helpers. Returns `None` if there is nothing to split.
pub fn split(outline: &Outline<'_>) -> Option<Vec<SourceFile>> {
    let class = outline.main_type()?;
    let tests: Vec<&MemberDeclaration<'_>> =
        class.members.iter().filter(|member| member.is_test).collect();
    if tests.len() < 2 || !class.is_concrete || !outline.is_balanced() {
        return None;
    }
    let mut files = Vec::new();
    let mut taken = HashSet::new();
    for test in tests {
        let mut name = format!("{}_{}", class.name, test.name);
        // Overloads share a name, and some file systems ignore case.
        while !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        let kept =
            class.members.iter().filter(|member| !member.is_test || member.tokens == test.tokens);
        let mut parts: Vec<Tokens> = kept.map(|member| member.tokens.clone()).collect();
        parts.insert(0, class.header.clone());
        parts.push(class.tokens.end - 1..class.tokens.end);
        files.push(file(outline, &name, &parts, &[(class.name, &name)]));
    }
    for other in outline.types.iter().filter(|other| other.tokens != class.tokens) {
        files.push(file(outline, other.name, std::slice::from_ref(&other.tokens), &[]));
    }
    Some(files)
}

/// A file made of some parts of the outline. It gets only the imports that it uses, so that an
/// import which only another test needs cannot break it.
fn file(
    outline: &Outline<'_>,
    name: &str,
    parts: &[Tokens],
    renamed: &[(&str, &str)],
) -> SourceFile {
    let words: HashSet<&str> = parts.iter().flat_map(|part| outline.words(part.clone())).collect();
    let is_used = |import: &&Tokens| {
        let imported = outline.word(import.end.saturating_sub(2));
        imported == "*" || words.contains(imported)
    };
    let imports = outline.imports.iter().filter(is_used).map(|import| outline.import_text(import));
    let body: String = parts.iter().map(|part| outline.render(part.clone(), renamed)).collect();
    SourceFile {
        path: path_of(&outline.qualified(name)),
        text: format!("{}{body}\n", outline.preamble(imports)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_takes_the_shared_members_and_its_own_imports() {
        let text = "package p;\nimport q.A;\nimport q.B;\nimport r.*;\nclass T {\n  T() { }\n  // One.\n  \
                    @Test void a() { new A(); }\n  @Test void b() { new B(); }\n}\nclass Helper { }";
        let files = split(&Outline::of(text)).unwrap();
        let paths: Vec<&str> = files.iter().map(|file| &*file.path).collect();
        assert_eq!(paths, ["p/T_a.java", "p/T_b.java", "p/Helper.java"]);
        assert_eq!(
            files[0].text,
            "package p;\n\nimport q.A;\nimport r.*;\nclass T_a {\n  T_a() { }\n  // One.\n  @Test void a() { new A(); }\n}\n"
        );
        assert_eq!(split(&Outline::of(&files[1].text)), None);
    }
}
