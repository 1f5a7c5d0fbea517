//! Takes a declaration apart, in K&R or modern C, as far as is needed to know what it names.

use super::lexer::{LexedSource, Span, is_among};

const TYPES: &[&str] = &[
    "void",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "signed",
    "unsigned",
    "_Bool",
    "_Complex",
    "__complex__",
    "__signed__",
    "__signed",
    "__int128",
    "__auto_type",
    "_Float16",
    "_Float32",
    "_Float64",
    "_Float128",
    "_Float32x",
    "_Float64x",
    "__builtin_va_list",
];
const QUALIFIERS: &[&str] = &[
    "typedef",
    "extern",
    "static",
    "auto",
    "register",
    "const",
    "volatile",
    "restrict",
    "inline",
    "constexpr",
    "_Atomic",
    "_Noreturn",
    "_Thread_local",
    "thread_local",
    "__thread",
    "__const",
    "__const__",
    "__volatile",
    "__volatile__",
    "__restrict",
    "__restrict__",
    "__inline",
    "__inline__",
    "__extension__",
    "_Nullable",
    "_Nonnull",
];
/// These, like the attributes below, are followed by arguments in parentheses.
const COMPUTED_TYPES: &[&str] =
    &["typeof", "__typeof", "__typeof__", "typeof_unqual", "_Atomic", "_BitInt"];
const ATTRIBUTES: &[&str] = &[
    "__attribute__",
    "__attribute",
    "__declspec",
    "_Alignas",
    "alignas",
    "asm",
    "__asm",
    "__asm__",
];
const TAGGED: &[&str] = &["struct", "union", "enum"];

/// A name in its namespace. The tags of structures, unions and enumerations have one of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identifier<'a> {
    Plain(&'a [u8]),
    Tag(&'a [u8]),
}

/// A declaration, or the definition of a function, as indexes of tokens.
pub struct Declaration {
    /// What all its declarators share, such as `static const int`.
    pub specifiers: Span,
    pub declarators: Vec<Declarator>,
    /// The opening brace, if it defines a function.
    pub body: Option<usize>,
    /// The token after its last.
    pub end: usize,
}

/// One of the things that a declaration declares, such as `*b[2]` in `int a, *b[2];`.
pub struct Declarator {
    pub name: Option<usize>,
    /// Its tokens, with its initialiser or the declarations of its K&R parameters.
    pub span: Span,
}

impl<'a> LexedSource<'a> {
    /// What the token refers to, if it is a name and not a member's.
    pub fn key(&self, index: usize) -> Option<Identifier<'a>> {
        if !self.is_word(index) {
            return None;
        }
        match self.before(index) {
            b"." | b"->" => None,
            b"struct" | b"union" | b"enum" => Some(Identifier::Tag(self.at(index))),
            _ => Some(Identifier::Plain(self.at(index))),
        }
    }

    /// The first token from `index` on that is no part of an attribute.
    pub fn past_attributes(&self, mut index: usize) -> usize {
        loop {
            index = match (self.at(index), self.at(index + 1)) {
                (word, b"(") if is_among(word, ATTRIBUTES) => self.after(index + 1),
                (b"[", b"[") => self.after(index),
                _ => return index,
            }
        }
    }

    /// Whether a declaration, and not a statement, begins here. C's grammar cannot tell without
    /// knowing which names are types, which `is_type` says.
    pub fn declares(&self, mut index: usize, is_type: &dyn Fn(&[u8]) -> bool) -> bool {
        while self.at(index) == b"__extension__" {
            index += 1;
        }
        let word = self.at(self.past_attributes(index));
        is_type(word)
            || [TYPES, QUALIFIERS, COMPUTED_TYPES, TAGGED].iter().any(|it| is_among(word, it))
    }

    /// Reads `struct`, `union` or `enum` with its attributes and its tag. Returns the token that
    /// follows, and the tag if there is one.
    fn past_tag(&self, keyword: usize) -> (usize, Option<usize>) {
        let next = self.past_attributes(keyword + 1);
        let tag = Some(next).filter(|tag| self.is_word(*tag));
        let mut next = next + usize::from(tag.is_some());
        // An enumeration may name its underlying type, as in `enum colour : unsigned char`.
        if self.at(keyword) == b"enum" && self.at(next) == b":" {
            next = (next + 1..).find(|index| !self.is_word(*index)).unwrap_or(next);
        }
        (next, tag)
    }

    /// The token after the specifiers that begin at `index`.
    fn specifiers_end(&self, mut index: usize, is_type: &dyn Fn(&[u8]) -> bool) -> usize {
        let mut has_type = false;
        loop {
            index = self.past_attributes(index);
            let (word, next) = (self.at(index), self.at(index + 1));
            // A type that only this compiler knows is still followed by what it declares.
            let precedes_name = next == b"*" || self.is_word(self.past_attributes(index + 1));
            if is_among(word, COMPUTED_TYPES) && next == b"(" {
                index = self.after(index + 1);
            } else if is_among(word, QUALIFIERS) {
                index += 1;
                continue;
            } else if is_among(word, TAGGED) {
                index = self.past_tag(index).0;
                if self.at(index) == b"{" {
                    index = self.after(index);
                }
            } else if is_among(word, TYPES)
                || !has_type && self.is_word(index) && (is_type(word) || precedes_name)
            {
                index += 1;
            } else {
                return index;
            }
            has_type = true;
        }
    }

    /// Finds the declared name, which is the first word after any stars, parentheses and
    /// qualifiers.
    fn declarator(&self, span: Span) -> Declarator {
        let mut index = self.past_attributes(span.start);
        while matches!(self.at(index), b"*" | b"(") || is_among(self.at(index), QUALIFIERS) {
            index = self.past_attributes(index + 1);
        }
        let has_name = index < span.end && self.is_word(index);
        Declarator { name: has_name.then_some(index), span }
    }

    /// Reads the declaration at the start of `within`. It ends with a semicolon, with a function's
    /// body, or at the end of `within`.
    ///
    /// A K&R definition has semicolons before its body, as in `f(a) int a; { }`. It is recognised
    /// by the word that follows its parameter list.
    pub fn declaration(&self, within: Span, is_type: &dyn Fn(&[u8]) -> bool) -> Declaration {
        let specifiers = within.start..self.specifiers_end(within.start, is_type).min(within.end);
        let mut index = specifiers.end;
        // The token before this one, or the bracket that opens the group before it.
        let mut previous = &b""[..];
        let mut is_initialised = false;
        let mut lists_parameters = false;
        while index < within.end {
            match self.at(index) {
                b";" if !lists_parameters => break,
                b"{" if !is_initialised && (!lists_parameters || previous == b";") => {
                    let declarators = vec![self.declarator(specifiers.end..index)];
                    return Declaration {
                        specifiers,
                        declarators,
                        body: Some(index),
                        end: self.after(index),
                    };
                }
                b"=" => is_initialised = true,
                _ if !is_initialised && previous == b"(" && self.is_word(index) => {
                    lists_parameters = true
                }
                _ => {}
            }
            previous = self.at(index);
            index = self.past_attributes(self.after(index));
        }
        let spans = self.split(specifiers.end..index.min(within.end), b",").into_iter();
        let declarators = spans.filter(|span| !span.is_empty()).map(|span| self.declarator(span));
        Declaration {
            declarators: declarators.collect(),
            specifiers,
            body: None,
            end: within.end.min(index + 1),
        }
    }

    /// The tags and the enumeration constants that these specifiers define.
    pub fn defined_in(&self, specifiers: Span) -> Vec<Identifier<'a>> {
        let mut keys = Vec::new();
        for keyword in specifiers.filter(|index| is_among(self.at(*index), TAGGED)) {
            let (brace, tag) = self.past_tag(keyword);
            if self.at(brace) == b"{" {
                keys.extend(tag.map(|tag| Identifier::Tag(self.at(tag))));
                if self.at(keyword) == b"enum" {
                    let constants = self.split(self.inside(brace), b",").into_iter();
                    keys.extend(constants.filter_map(|constant| self.key(constant.start)));
                }
            }
        }
        keys
    }
}

impl Declaration {
    /// Whether the specifiers hold the keyword `storage`, such as `static`.
    pub fn is(&self, source: &LexedSource<'_>, storage: &str) -> bool {
        source.find(self.specifiers.clone(), storage.as_bytes()).is_some()
    }

    /// Whether the name is that of something defined elsewhere.
    pub fn only_refers(&self, source: &LexedSource<'_>, declarator: &Declarator) -> bool {
        let is_function = declarator.parameters(source).is_some();
        (is_function || self.is(source, "extern"))
            && self.body.is_none()
            && declarator.initialiser(source).is_none()
    }
}

impl Declarator {
    /// The tokens after its `=`.
    pub fn initialiser(&self, source: &LexedSource<'_>) -> Option<Span> {
        Some(source.find(self.span.clone(), b"=")? + 1..self.span.end)
    }

    /// The tokens of its parameters, if it declares a function and not a pointer to one.
    pub fn parameters(&self, source: &LexedSource<'_>) -> Option<Span> {
        let name = self.name?;
        let is_bracketed = source.before(name) == b"(" && source.at(name + 1) == b")";
        let opener = name + 1 + usize::from(is_bracketed);
        (source.at(opener) == b"(").then(|| source.inside(opener))
    }
}
