//! Merges several classes of one test method each into one class.

use std::collections::BTreeSet;

use super::outline::Outline;
use super::{SourceFile, path_of};

/// The words of a class without its name and its tests. Classes with equal frames can be merged.
pub fn frame(outline: &Outline<'_>) -> Vec<String> {
    let Some(class) = outline.main_type() else { return Vec::new() };
    let shared =
        class.members.iter().filter(|member| !member.is_test).map(|member| member.tokens.clone());
    let words =
        [class.header.clone()].into_iter().chain(shared).flat_map(|part| outline.words(part));
    let words = words.filter(|word| *word != class.name).map(String::from);
    [outline.package.clone()].into_iter().chain(words).collect()
}

/// Makes one class called `name` from classes with equal frames. Each test method is named after
/// the class that it came from.
pub fn merge(name: &str, outlines: &[&Outline<'_>]) -> Option<SourceFile> {
    let first = outlines.first()?;
    let class = first.main_type()?;
    let imports = outlines
        .iter()
        .flat_map(|outline| outline.imports.iter().map(|import| outline.import_text(import)));
    let mut text = first.preamble(imports.collect::<BTreeSet<_>>().into_iter());
    text += &first.render(class.header.clone(), &[(class.name, name)]);
    for shared in class.members.iter().filter(|member| !member.is_test) {
        text += &first.render(shared.tokens.clone(), &[(class.name, name)]);
    }
    for outline in outlines {
        let own = outline.main_type()?;
        for test in own.members.iter().filter(|member| member.is_test) {
            text +=
                &outline.render(test.tokens.clone(), &[(own.name, name), (test.name, own.name)]);
        }
    }
    Some(SourceFile { path: path_of(&first.qualified(name)), text: text + "\n}\n" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_that_differ_only_in_their_test_become_one() {
        let texts = [
            "import b.B;\nclass T1 { int i; @Test void t() { B.f(); } }",
            "import a.A;\nclass T2 { int i; @Test void t() { A.g(); } }",
            "class T3 extends S { int i; @Test void t() { } }",
        ];
        let [one, two, three] = texts.map(Outline::of);
        assert!(frame(&one) == frame(&two) && frame(&one) != frame(&three));
        assert_eq!(
            merge("G", &[&one, &two]).unwrap().text,
            "import a.A;\nimport b.B;\nclass G { int i; @Test void T1() { B.f(); } @Test void T2() { A.g(); }\n}\n"
        );
    }
}
