//! A file's package, imports, top-level types and their members, as ranges of its tokens.

use std::ops::Range;

use crate::collect::languages::c_like_tokens;

const TYPE_WORDS: [&str; 4] = ["class", "interface", "enum", "record"];
const TEST_ANNOTATIONS: [&str; 7] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "EvoSuiteTest",
];

/// A range of indexes of tokens.
pub type Tokens = Range<usize>;

/// The declarations of a Java file, down to the members of its top-level types. The bodies of
/// methods are not parsed.
pub struct Outline<'s> {
    text: &'s str,
    tokens: Vec<Range<usize>>,
    pub package: String,
    pub imports: Vec<Tokens>,
    pub types: Vec<TypeDeclaration<'s>>,
}

/// A top-level class, interface, enum or record.
pub struct TypeDeclaration<'s> {
    pub name: &'s str,
    pub tokens: Tokens,
    /// Its tokens up to and including its opening brace.
    pub header: Tokens,
    pub is_public: bool,
    pub is_concrete: bool,
    /// The simple names of what it extends or implements.
    pub supertypes: Vec<&'s str>,
    pub members: Vec<MemberDeclaration<'s>>,
}

/// A field, method, initialiser or nested type.
pub struct MemberDeclaration<'s> {
    /// Its name, which is empty for a field or an initialiser.
    pub name: &'s str,
    pub tokens: Tokens,
    /// Whether it is a test method, or a nested class that holds one.
    pub is_test: bool,
}

impl TypeDeclaration<'_> {
    pub fn has_tests(&self) -> bool {
        self.members.iter().any(|member| member.is_test)
    }
}

impl<'s> Outline<'s> {
    /// Any text has an outline. Whether it is Java is for the compiler to say.
    pub fn of(text: &'s str) -> Self {
        let tokens = c_like_tokens::tokens(text);
        let mut outline =
            Self { text, tokens, package: String::new(), imports: Vec::new(), types: Vec::new() };
        for declaration in outline.declarations(0..outline.tokens.len()) {
            match outline.word(declaration.start) {
                "package" => {
                    let name = outline.words(declaration).skip(1).take_while(|word| *word != ";");
                    outline.package = name
                        .filter(|word| *word == "." || word.chars().all(c_like_tokens::is_word))
                        .collect();
                }
                "import" => outline.imports.push(declaration),
                _ => outline.types.extend(outline.type_at(declaration)),
            }
        }
        outline
    }

    /// The type that gives the file its name.
    pub fn main_type(&self) -> Option<&TypeDeclaration<'s>> {
        self.types.iter().rev().max_by_key(|each| (each.is_public, each.has_tests()))
    }

    /// Whether as many braces and parentheses are closed as are opened.
    pub fn is_balanced(&self) -> bool {
        let count = |mark: &str| self.all_words().filter(|word| *word == mark).count();
        count("{") == count("}") && count("(") == count(")")
    }

    pub fn qualified(&self, name: &str) -> String {
        if self.package.is_empty() { name.into() } else { format!("{}.{name}", self.package) }
    }

    pub fn word(&self, index: usize) -> &'s str {
        self.tokens.get(index).map_or("", |token| &self.text[token.clone()])
    }

    pub fn words(&self, tokens: Tokens) -> impl Iterator<Item = &'s str> {
        tokens.map(|index| self.word(index))
    }

    pub fn all_words(&self) -> impl Iterator<Item = &'s str> {
        self.words(self.all_tokens())
    }

    pub fn all_tokens(&self) -> Tokens {
        0..self.tokens.len()
    }

    /// Where the tokens lie in the text. There must be some.
    pub fn span(&self, tokens: &Tokens) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end
    }

    /// Each run of words that are joined by dots, unless it follows an expression and a dot.
    pub fn names(&self) -> impl Iterator<Item = Tokens> {
        let is_word = |index: usize| self.word(index).starts_with(c_like_tokens::is_word);
        let is_first = move |&at: &usize| is_word(at) && (at == 0 || self.word(at - 1) != ".");
        self.all_tokens().filter(is_first).map(move |start| {
            let mut end = start + 1;
            while self.word(end) == "." && is_word(end + 1) {
                end += 2;
            }
            start..end
        })
    }

    /// The tokens as written, each with the comments before it, and with some words replaced.
    pub fn render(&self, tokens: Tokens, renamed: &[(&str, &str)]) -> String {
        let mut text = String::new();
        for index in tokens {
            let from = index.checked_sub(1).map_or(0, |before| self.tokens[before].end);
            text += &self.text[from..self.tokens[index].start];
            let word = self.word(index);
            text += renamed.iter().find(|(old, _)| *old == word).map_or(word, |(_, new)| new);
        }
        text
    }

    /// What comes before a file's types, with these imports.
    pub fn preamble(&self, imports: impl Iterator<Item = String>) -> String {
        let package = (!self.package.is_empty()).then(|| format!("package {};\n", self.package));
        package.into_iter().chain(imports).collect::<Vec<_>>().join("\n")
    }

    pub fn import_text(&self, import: &Tokens) -> String {
        self.text[self.span(import)].into()
    }

    /// Splits tokens into declarations. One ends at a semicolon outside all brackets, or at its
    /// closing brace unless that belongs to a value, as in `int[] a = {1};`.
    fn declarations(&self, within: Tokens) -> Vec<Tokens> {
        let mut found = Vec::new();
        let (mut start, mut depth, mut is_assigned) = (within.start, 0usize, false);
        for index in within.clone() {
            let word = self.word(index);
            match word {
                "(" | "{" => depth += 1,
                ")" | "}" => depth = depth.saturating_sub(1),
                "=" if depth == 0 => is_assigned = true,
                _ => {}
            }
            if depth == 0 && (word == ";" || (word == "}" && !is_assigned))
                || index + 1 == within.end
            {
                found.push(start..index + 1);
                (start, is_assigned) = (index + 1, false);
            }
        }
        found
    }

    /// The tokens before a declaration's body or value, without those in parentheses.
    fn head(&self, declaration: Tokens) -> Vec<usize> {
        let mut head = Vec::new();
        let mut depth = 0usize;
        for index in declaration {
            let word = self.word(index);
            if depth == 0 {
                head.push(index);
                if matches!(word, "{" | "=") {
                    break;
                }
            }
            match word {
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        head
    }

    /// The type that the tokens declare, if they declare one.
    fn type_at(&self, tokens: Tokens) -> Option<TypeDeclaration<'s>> {
        let head = self.head(tokens.clone());
        let words: Vec<&str> = head.iter().map(|&index| self.word(index)).collect();
        let keyword = words.iter().position(|word| TYPE_WORDS.contains(word))?;
        let open = *head.last().filter(|&&last| self.word(last) == "{")?;
        let supertypes =
            words.iter().skip_while(|word| !matches!(**word, "extends" | "implements"));
        let supertypes: Vec<&str> =
            supertypes.copied().filter(|word| word.starts_with(char::is_uppercase)).collect();
        let members = self.declarations(open + 1..tokens.end - 1).into_iter();
        Some(TypeDeclaration {
            name: words.get(keyword + 1).filter(|name| name.chars().all(c_like_tokens::is_word))?,
            header: tokens.start..open + 1,
            is_public: words.contains(&"public"),
            is_concrete: words[keyword] == "class" && !words.contains(&"abstract"),
            members: members
                .map(|member| self.member(member, supertypes.contains(&"TestCase")))
                .collect(),
            supertypes,
            tokens,
        })
    }

    fn member(&self, tokens: Tokens, is_junit_3: bool) -> MemberDeclaration<'s> {
        let head = self.head(tokens.clone());
        // The name follows a word such as `class`, or stands before a list of parameters.
        let is_name = |&&index: &&usize| {
            TYPE_WORDS.contains(&self.word(index - 1)) && self.word(index) != "("
                || (self.word(index + 1) == "("
                    && self.word(index) != "="
                    && !self.is_annotation(index))
        };
        let name = head.iter().find(is_name).map_or("", |&index| self.word(index));
        let is_annotated = tokens
            .clone()
            .any(|index| TEST_ANNOTATIONS.contains(&self.word(index)) && self.is_annotation(index));
        let is_public = head.iter().any(|&index| self.word(index) == "public");
        MemberDeclaration {
            name,
            tokens,
            is_test: is_annotated || (is_junit_3 && is_public && name.starts_with("test")),
        }
    }

    /// Whether the word is the last of an annotation's name.
    fn is_annotation(&self, mut index: usize) -> bool {
        while index > 2 && self.word(index - 1) == "." {
            index -= 2;
        }
        index > 0 && self.word(index - 1) == "@"
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn members_are_found_whatever_braces_they_hold() {
        let outline = Outline::of(
            r#"package a . b; import c.*; class Helper {}
            @RunWith(X.class) @Tags({"}"}) public final class T extends base.Base<String> {
                int[] numbers = {1, 2}; Runnable r = () -> { }; static { }
                @org.junit.Test(timeout = 1) public void one() throws E { if (a) { } }
                @ValueSource(ints = {1}) @ParameterizedTest <T> void two(int i) { }
                @Nested class Inner { @Test void three() { } }
                void testHelper(Test test) { }
            }"#,
        );
        let main = outline.main_type().unwrap();
        assert_eq!(
            (outline.qualified(main.name), &main.supertypes[..]),
            ("a.b.T".into(), &["Base", "String"][..])
        );
        let members: Vec<_> =
            main.members.iter().map(|member| (member.name, member.is_test)).collect();
        let tests = [("one", true), ("two", true), ("Inner", true), ("testHelper", false)];
        assert_eq!(members, [&[("", false); 3][..], &tests].concat());
    }

    proptest! {
        #![proptest_config(crate::study::toy::seeded(2000))]

        #[test]
        fn any_text_is_split_into_files_below_the_root(
            text in r#"(package |import |class T|\{|\{|\}|\(|\)|;|=|@Test void a|@Test void b|"|'|/\*|\.\./|é| ){0,24}"#,
        ) {
            for file in crate::collect::languages::java::source::split(&Outline::of(&text)).into_iter().flatten() {
                prop_assert!(!file.path.contains(".."), "{}", file.path);
            }
        }
    }
}
