//! The texts here stand for the preprocessor's output, so these tests need no compiler.

use std::path::Path;

use super::*;

fn lex(text: &str) -> Option<LexedSource<'_>> {
    LexedSource::new(text.as_bytes(), Path::new("/project"), Path::new("/project"))
}

fn texts(source: &LexedSource<'_>, span: lexer::Span) -> Vec<String> {
    source.texts(span).map(|text| String::from_utf8_lossy(text).into()).collect()
}

/// The program whose sources are `0.c`, `1.c` and so on.
fn program_of(files: &[&str]) -> Program {
    let names: Vec<Name> = (0..files.len()).map(|nth| format!("{nth}.c").into()).collect();
    let texts = names.iter().zip(files).map(|(name, text)| format!("# 1 \"{name}\"\n{text}"));
    let texts: Vec<String> = texts.collect();
    let sources: Vec<LexedSource<'_>> = texts.iter().map(|text| lex(text).unwrap()).collect();
    Program::of(&names, &sources, false)
}

fn function_with(statements: &str) -> Program {
    program_of(&[&format!("void f(int x) {{ {statements} }}")])
}

/// Each block as its number of lines and its edges. The first line of a function is its signature,
/// and the last is its closing brace.
fn graph_of(statements: &str) -> String {
    let mut blocks = Vec::new();
    for block in &function_with(statements).bodies[0].1.blocks {
        let mut text = block.lines.len().to_string();
        for edge in &block.edges {
            text += &match edge.label {
                EdgeLabel::Always => format!(" >{}", edge.to),
                EdgeLabel::Case(key) => format!(" {key}>{}", edge.to),
                label => format!(" {label:?}>{}", edge.to),
            };
        }
        blocks.push(text);
    }
    blocks.join(" | ")
}

/// The lines of the first function whose hashes differ, counted from 0 for its signature.
fn changed_lines(old: &[&str], new: &[&str]) -> Vec<usize> {
    let [old, new] = [old, new].map(|files| program_of(files).bodies[0].1.lines());
    assert_eq!(old.len(), new.len());
    (0..old.len()).filter(|&line| old[line] != new[line]).collect()
}

/// The first source after its line marker, without spaces, and with `<n>` for the probe of edge n.
fn probed_text(program: &Program) -> String {
    let text = String::from_utf8_lossy(&program.texts[0]);
    let mut text = text.split_once("\"0.c\"\n").unwrap().1.replace(' ', "");
    for edge in 0..10 {
        text = text.replace(&format!("rtscope_hits[{}]=1", STRIDE + edge), &format!("<{edge}>"));
    }
    text
}

#[test]
fn the_longest_token_is_taken_and_literals_stay_whole() {
    let source = lex(r#"a+++b<<=1.5e-3f->x L"a\"}" '\'' u8"é" <%%> ..."#).unwrap();
    let expected = r#"a ++ + b <<= 1.5e-3f -> x L"a\"}" '\'' u8"é" { } ..."#;
    assert_eq!(texts(&source, 0..source.tokens.len()).join(" "), expected);
}

#[test]
fn line_markers_give_each_token_its_place() {
    let text = "# 1 \"src/a.c\"\none\n# 1 \"/usr/include/b.h\" 1\ntwo\n# 7 \"src/a.c\" 2\n\nthree\n\
                #pragma pack(1)\n#pragma GCC diagnostic push\n#line 40 \"/elsewhere/a.y\"\nfour";
    let source = lex(text).unwrap();
    let places: Vec<_> = source.tokens.iter().map(|it| (it.file.as_deref(), it.line)).collect();
    let own = Some("src/a.c");
    assert_eq!(places, [(own, 1), (None, 1), (own, 8), (own, 9), (own, 40)]);
    assert_eq!(source.at(3), b"#pragma pack(1)");
}

#[test]
fn brackets_must_match() {
    for text in ["(", ")", "(]", "{ ( } )"] {
        assert!(lex(text).is_none(), "{text}");
    }
    let source = lex("f(a, g(b, c), d[1])").unwrap();
    assert_eq!(source.split(source.inside(1), b","), [2..3, 4..10, 11..15]);
}

#[test]
fn declarations_of_every_style_yield_their_names() {
    for (text, names, has_body) in [
        ("static const int a = 1, *b[2] = {0, 0}, c;", "a b c", false),
        ("int (*handler)(int, char *);", "handler", false),
        ("struct point { int x, y; } origin;", "origin", false),
        ("enum { RED, GREEN };", "", false),
        ("size_t (length);", "length", false),
        ("__unknown_type value __attribute__((unused));", "value", false),
        ("__typeof__(a) copy;", "copy", false),
        ("char *name(int id) { return 0; }", "name", true),
        ("main(argc, argv) int argc; char **argv; { }", "main", true),
    ] {
        let with_next = format!("{text} int next;");
        let source = lex(&with_next).unwrap();
        let declaration = source.declaration(0..source.tokens.len(), &|word| word == b"size_t");
        let found = declaration.declarators.iter().filter_map(|declarator| declarator.name);
        let found: Vec<String> = found.flat_map(|name| texts(&source, name..name + 1)).collect();
        assert_eq!((&*found.join(" "), declaration.body.is_some()), (names, has_body), "{text}");
        assert_eq!(declaration.end, source.tokens.len() - 3, "{text}");
    }
}

#[test]
fn only_plain_literals_have_a_value() {
    for (text, value) in [
        ("((42))", Some(42)),
        ("-0x10", Some(-16)),
        ("017", Some(15)),
        (r"'\n'", Some(10)),
        ("1u", None),
        ("(1) + (2)", None),
        ("4294967296", None),
    ] {
        let source = lex(text).unwrap();
        assert_eq!(literal::value(&source, 0..source.tokens.len()), value, "{text}");
    }
}

#[test]
fn each_kind_of_statement_has_its_graph() {
    for (statements, graph) in [
        ("int unset; x++; x--;", "4"),
        ("if (x) x = 1;", "2 True>1 False>2 | 1 >2 | 1"),
        ("if (x) x = 1; else x = 2;", "2 True>1 False>2 | 1 >3 | 1 >3 | 1"),
        ("if (x) return; x++;", "2 True>1 False>2 | 1 | 2"),
        ("while (x) x--;", "1 >1 | 1 True>2 False>3 | 1 >1 | 1"),
        ("while (1) if (x) break;", "1 >1 | 1 >2 | 1 True>3 False>1 | 1 >4 | 1"),
        ("do x--; while (x);", "1 >1 | 1 >2 | 1 True>1 False>3 | 1"),
        ("do x--; while (0);", "1 >1 | 1 >2 | 1 >3 | 1"),
        (
            "for (x = 0; x < 3; x++) { if (x) continue; g(); }",
            "2 >1 | 1 True>2 False>6 | 1 True>3 False>4 | 1 >5 | 1 >5 | 1 >1 | 1",
        ),
        (
            "switch (x) { case 1: x++; case 'a': x--; break; }",
            "2 1>1 97>2 Default>3 | 1 >2 | 2 >3 | 1",
        ),
        (
            "switch (x) { default: x++; case 1: case 2: x--; }",
            "2 Default>1 1>2 2>2 | 1 >2 | 1 >3 | 1",
        ),
        ("again: x--; if (x) goto again;", "1 >1 | 2 True>2 False>3 | 1 >1 | 1"),
    ] {
        assert_eq!(graph_of(statements), graph, "{statements}");
    }
}

#[test]
fn a_function_whose_flow_cannot_be_followed_is_one_block() {
    // After the signature, each `;` and `}` ends a line.
    for (statements, graph) in [
        ("if (x) goto *table[x];", "3"),
        ("if (x) goto nowhere;", "3"),
        ("while (x) x = ({ break; 1; });", "6"),
        ("int y __attribute__((cleanup(g))); if (x) x++;", "4"),
        ("int nested(void) { return 1; } if (x) x++;", "5"),
        (&format!("{} x++;", "if (x) ".repeat(200)), "3"),
    ] {
        assert_eq!(graph_of(statements), graph, "{statements}");
    }
    let program = function_with("if (x) goto *table[x];");
    assert_eq!(probed_text(&program), "voidf(intx){<0>;{if(x)goto*table[x];}}");
}

#[test]
fn layout_and_the_line_of_an_assertion_are_no_change() {
    let old = program_of(&["void f(int x) { x++; __assert_fail(\"x\", \"0.c\", 1, 0); }"]);
    let new = program_of(&["void f(int x)\n{\nx ++ ;\n__assert_fail(\"x\", \"0.c\", 4, 0);\n}"]);
    let (old, new) = (&old.units["0.c"].version, &new.units["0.c"].version);
    assert_eq!(old.unit, new.unit);
    assert_eq!(new.source_location.lines, [[1, 3, 4, 5]]);
}

#[test]
fn a_statement_changes_with_the_declarations_of_what_it_names() {
    let template = "typedef int number; struct pair { number a; } pair; int limit = 1, other = 2;
        enum { ONE, TWO };
        void f(int x) { char c; x = limit; x = pair.a; x = other; c = 0; x = TWO; }";
    for (from, to, lines) in [
        ("limit = 1", "limit = 3", &[1][..]),
        ("typedef int", "typedef long", &[2]),
        ("x = other", "x = -other", &[3]),
        ("char c", "short c", &[4]),
        ("ONE, TWO", "TWO, ONE", &[5]),
        ("int x", "long x", &[0]),
        ("enum {", "int unused; enum {", &[]),
    ] {
        assert_eq!(changed_lines(&[template], &[&template.replace(from, to)]), lines, "{to}");
    }
}

#[test]
fn a_name_means_the_nearest_declaration_or_what_another_source_exports() {
    let user = "extern int size; void f(void) { g(size); { int size; g(size); } }";
    assert_eq!(changed_lines(&[user, "int size = 1;"], &[user, "int size = 2;"]), [1]);
    let private = ["static int size = 1;", "static int size = 2;"];
    assert_eq!(changed_lines(&[user, private[0]], &[user, private[1]]), [0; 0]);
    // The edges of the called function stand for its body.
    assert_eq!(changed_lines(&[user, "g(int x) { x++; }"], &[user, "g(int x) { x--; }"]), [0; 0]);
}

#[test]
fn a_case_without_a_plain_value_is_part_of_its_switch() {
    let [old, new] = ["1 + 1", "1 + 2"]
        .map(|value| format!("void f(int x) {{ switch (x) {{ case {value}: x++; }} }}"));
    assert_eq!(changed_lines(&[&old], &[&new]), [1]);
}

#[test]
fn each_edge_gets_a_probe_between_the_statements() {
    for (statements, expected) in [
        ("if (x) x++;", "if(x){<1>;x++;;<3>;}else{<2>;}"),
        ("while (x) x--;", "<1>;while(x){<2>;x--;;<4>;}<3>;rtscope_exit_2:;"),
        ("for (; x; x--) g();", "<1>;for(;x;x--,<5>){<2>;g();;<4>;}<3>;rtscope_exit_2:;"),
    ] {
        let expected = format!("voidf(intx){{<0>;{{{expected}}}}}");
        assert_eq!(probed_text(&function_with(statements)), expected);
    }
}

#[test]
fn edges_are_numbered_through_a_source_and_each_source_has_its_own_part_of_the_record() {
    let first = "void f(int x) { if (x) x++; } void g(int x) { while (x) x--; }";
    let second = "# 1 \"a.h\" 1\nvoid h(void) { }\n# 2 \"1.c\" 2\nvoid i(void) { }";
    let program = program_of(&[first, second]);
    let places: Vec<_> =
        program.units.iter().map(|(name, unit)| (&**name, unit.first_byte)).collect();
    assert_eq!(places, [("0.c", 256), ("1.c", 512), ("a.h@1.c", 513)]);
    assert_eq!(program.record_bytes, 768);
    let branches = vec![vec![1], vec![2], vec![6], vec![7]];
    let expected = CoveragePoints { entries: vec![0, 4], branches };
    assert_eq!(program.units["0.c"].version.unit.counters, Some(expected));
}

#[test]
fn calls_that_use_files_or_start_programs_leave_notes() {
    // The first argument of a note is the code of `f` for a file, or of `u` for what is untracked.
    for (call, expected) in [
        ("fopen(a, b);", "fopen(rtscope_note(102,a),b);"),
        ("rename(a, b);", "rename(rtscope_note(102,a),rtscope_note(102,b));"),
        ("system(a);", "(rtscope_note(117,\"system()\"),system(rtscope_note(115,a)));"),
        ("file.open(a);", "file.open(a);"),
    ] {
        let expected = format!("voidf(intx){{<0>;{{{expected}}}}}");
        assert_eq!(probed_text(&function_with(call)), expected);
    }
}

#[test]
fn a_pointer_to_a_function_that_opens_files_hides_its_calls() {
    let header = "# 1 \"/usr/include/stdio.h\" 1\nvoid *fopen();\n# 2 \"0.c\" 2\n";
    for (text, hides_calls) in [
        ("void f(void) { fopen(a, b); }", false),
        ("void f(void) { g(fopen); }", true),
        ("void *table[] = { fopen };", true),
    ] {
        assert_eq!(program_of(&[&format!("{header}{text}")]).hides_calls, hides_calls, "{text}");
    }
}
