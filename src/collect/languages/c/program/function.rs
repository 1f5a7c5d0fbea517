//! Reads a function's statements, and both draws its graph and places its probes.
//!
//! Probes are statements between the program's own, so that no condition is compiled otherwise.

use std::collections::HashMap;

use super::declaration::Declaration;
use super::graph::{Drawn, ENTRY, Graph, Line};
use super::lexer::{Source, Span};
use super::probes::{Insertions, Probe};
use super::scope::Scope;
use super::{calls, literal};
use crate::study::{Digest, EdgeLabel};

/// Of statements within statements, `else if` included. Some compilers take 256 braces.
const MAX_DEPTH: usize = 200;
/// These make control flow that the statements do not show.
const UNFOLLOWED: &[&str] = &["__label__", "__cleanup__"];
const JUMPS: &[&str] = &["goto", "break", "continue"];

/// A loop or a `switch`.
struct Enclosure {
    exit: usize,
    /// Where `continue` leads. A `switch` has none.
    next_round: Option<usize>,
    /// The block that ends with the condition.
    head: usize,
    has_default: bool,
}

/// A function whose control flow cannot be followed is one block.
pub fn read(
    scope: &mut Scope<'_, '_>,
    function: &Declaration,
    brace: usize,
) -> (Drawn, Insertions) {
    let followed = Reader::new(scope, function, brace).follow(brace);
    scope.leave(0);
    followed.unwrap_or_else(|| Reader::new(scope, function, brace).into_one_block(brace))
}

/// Its methods for statements take the first token, and return the one after the last.
struct Reader<'r, 's, 'a> {
    source: &'s Source<'a>,
    scope: &'r mut Scope<'s, 'a>,
    graph: Graph,
    insertions: Insertions,
    enclosures: Vec<Enclosure>,
    labels: HashMap<&'a [u8], usize>,
    depth: usize,
    end: usize,
}

impl<'r, 's, 'a> Reader<'r, 's, 'a> {
    fn new(scope: &'r mut Scope<'s, 'a>, function: &Declaration, brace: usize) -> Self {
        let (mut graph, mut insertions) = (Graph::new(), Insertions::default());
        graph.write(scope.signature(function));
        insertions.probe(brace + 1, "@;{", ENTRY);
        insertions.put(function.end, "}");
        let (enclosures, labels) = Default::default();
        Self {
            source: scope.source,
            scope,
            graph,
            insertions,
            enclosures,
            labels,
            depth: 0,
            end: function.end - 1,
        }
    }

    fn follow(mut self, brace: usize) -> Option<(Drawn, Insertions)> {
        let source = self.source;
        let is_odd = |index: usize| {
            source.at(index).starts_with(b"#")
                || source.at(index) == b"cleanup"
                    && source.at(index + 1) == b"("
                    && matches!(source.before(index), b"(" | b"," | b":")
        };
        if source.has_any(source.inside(brace), UNFOLLOWED) || source.inside(brace).any(is_odd) {
            return None;
        }
        self.compound(brace)?;
        self.line(self.end..self.end + 1)?;
        Some((self.graph.finish()?, self.insertions))
    }

    fn into_one_block(mut self, brace: usize) -> (Drawn, Insertions) {
        let (source, mut start) = (self.source, brace + 1);
        for end in (brace + 1..=self.end).filter(|it| matches!(source.at(*it), b";" | b"}")) {
            let span = std::mem::replace(&mut start, end + 1)..end + 1;
            self.graph.write(self.scope.line(span, &mut self.insertions));
        }
        (self.graph.finish().expect("one block has no jumps"), self.insertions)
    }

    /// Fails where a statement within an expression jumps.
    fn line(&mut self, span: Span) -> Option<()> {
        let is_straight = !self.source.has_any(span.start + 1..span.end, JUMPS);
        is_straight.then(|| self.graph.write(self.scope.line(span, &mut self.insertions)))
    }

    fn semicolon(&self, start: usize) -> Option<usize> {
        let mut ends = self.source.outermost(start..self.end);
        ends.find(|it| matches!(self.source.at(*it), b";" | b"}"))
            .filter(|it| self.source.at(*it) == b";")
    }

    /// A keyword with its condition.
    fn header(&self, keyword: usize) -> Option<Span> {
        (self.source.at(keyword + 1) == b"(").then(|| keyword..self.source.after(keyword + 1))
    }

    fn compound(&mut self, brace: usize) -> Option<usize> {
        let (inside, depth) = (self.source.inside(brace), self.scope.depth());
        let mut next = inside.start;
        while next < inside.end {
            next = self.statement(next)?;
        }
        self.scope.leave(depth);
        (next == inside.end).then_some(next + 1)
    }

    fn statement(&mut self, start: usize) -> Option<usize> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        let source = self.source;
        let mut start = start;
        while let Some(next) = self.label(start)? {
            start = next;
        }
        let end = match source.at(start) {
            b"}" => start,
            b"{" => self.compound(start)?,
            b";" => start + 1,
            b"if" => self.conditional(start)?,
            b"switch" => self.switch(start)?,
            b"while" => self.while_loop(start)?,
            b"do" => self.do_loop(start)?,
            b"for" => self.for_loop(start)?,
            b"return" | b"goto" | b"break" | b"continue" => self.jump(start)?,
            _ => self.simple(start..self.semicolon(start)?)?,
        };
        self.depth -= 1;
        Some(end)
    }

    /// A declaration or an expression, without its semicolon.
    fn simple(&mut self, span: Span) -> Option<usize> {
        let (source, end) = (self.source, span.end + 1);
        let is_type = |word: &[u8]| self.scope.is_type(word);
        if source.past_attributes(span.start) == span.end
            && source.has_any(span.clone(), &["fallthrough", "__fallthrough__"])
        {
            // It must stand right before a label, where a probe now is.
            self.insertions.put(span.start, "/*");
            self.insertions.put(span.end, "*/");
        } else if source.declares(span.start, &is_type) {
            let whole = source.declaration(span.clone(), &is_type);
            self.scope.declare(&whole);
            match whole.body {
                Some(_) => return None,
                None if does_something(source, &whole) => self.line(span)?,
                None => {}
            }
        } else if !span.is_empty() {
            // No expression has these, so the text is not what it was taken for.
            let is_statement = |it: usize| {
                source.has_any(
                    it..it + 1,
                    &["if", "else", "for", "while", "do", "switch", "case", "default"],
                )
            };
            if source.outermost(span.clone()).any(is_statement) {
                return None;
            }
            self.line(span)?;
        }
        Some(end)
    }

    /// `Some(None)` if there is no label here.
    fn label(&mut self, start: usize) -> Option<Option<usize>> {
        let source = self.source;
        let is_case = matches!(source.at(start), b"case" | b"default");
        if !is_case && (!source.is_word(start) || source.at(start + 1) != b":") {
            return Some(None);
        }
        let colon = source
            .find(start..self.end, b":")
            .filter(|it| source.find(start..*it, b"?").is_none())?;
        let block = if is_case { self.graph.block() } else { self.labelled(start) };
        if self.graph.has_entered(block) {
            return None;
        }
        self.insertions.probe(start, "@;", self.graph.jump(block));
        self.graph.enter(block);
        if is_case {
            let probe = self.case(start + 1..colon, block)?;
            self.insertions.put(start, "if(0){");
            self.insertions.probe(colon + 1, "@;}", probe);
        }
        Some(Some(colon + 1))
    }

    fn labelled(&mut self, name: usize) -> usize {
        *self.labels.entry(self.source.at(name)).or_insert_with(|| self.graph.block())
    }

    /// `value` is empty for the default.
    fn case(&mut self, value: Span, block: usize) -> Option<Probe> {
        let switch = self.enclosures.iter_mut().rfind(|it| it.next_round.is_none())?;
        switch.has_default |= value.is_empty();
        let label = match literal::value(self.source, value.clone()) {
            _ if value.is_empty() => EdgeLabel::Default,
            Some(number) => EdgeLabel::Case(number.into()),
            // Which tests it catches is unknown, so a change to it is a change to the whole switch.
            None => {
                let digest = self.scope.digest(value);
                self.graph.amend_last_line(switch.head, digest);
                EdgeLabel::Case(i64::from_be_bytes(digest.0) & i64::MAX | 1 << 62)
            }
        };
        let probe = self.graph.probe();
        self.graph.edge(switch.head, label, block, probe);
        Some(probe)
    }

    /// A statement in braces of its own, which `probe` leads into and which goes on to `next`.
    fn arm(&mut self, start: usize, (block, probe): (usize, Probe), next: usize) -> Option<usize> {
        self.insertions.probe(start, "{@;", probe);
        self.graph.enter(block);
        let end = self.statement(start)?;
        self.insertions.probe(end, ";@;}", self.graph.jump(next));
        Some(end)
    }

    /// Ends the current block. Where a loop's condition is plainly constant, there is no branch.
    fn branch(&mut self, constant: Option<bool>, [yes, no]: [(usize, Probe); 2]) {
        let from = self.graph.current();
        match constant.map(|holds| if holds { yes } else { no }) {
            Some((to, probe)) => self.graph.edge(from, EdgeLabel::Always, to, probe),
            None => {
                self.graph.edge(from, EdgeLabel::True, yes.0, yes.1);
                self.graph.edge(from, EdgeLabel::False, no.0, no.1);
            }
        }
    }

    /// New blocks, each with the probe of an edge into it.
    fn targets(&mut self) -> [(usize, Probe); 2] {
        std::array::from_fn(|_| (self.graph.block(), self.graph.probe()))
    }

    fn conditional(&mut self, start: usize) -> Option<usize> {
        let (header, [yes, no], join) = (self.header(start)?, self.targets(), self.graph.block());
        self.line(header.clone())?;
        self.branch(None, [yes, no]);
        let mut end = self.arm(header.end, yes, join)?;
        if self.source.at(end) == b"else" {
            end = self.arm(end + 1, no, join)?;
        } else {
            self.insertions.probe(end, "else{@;}", no.1);
            self.graph.enter(no.0);
            self.graph.jump(join);
        }
        self.graph.enter(join);
        Some(end)
    }

    fn switch(&mut self, start: usize) -> Option<usize> {
        let (header, [unreachable, (exit, probe)]) = (self.header(start)?, self.targets());
        self.line(header.clone())?;
        let head = self.graph.current();
        self.enclosures.push(Enclosure { exit, next_round: None, head, has_default: false });
        self.insertions.put(header.end, "{");
        let end = self.arm(header.end, unreachable, exit)?;
        if !self.enclosures.pop()?.has_default {
            self.graph.edge(head, EdgeLabel::Default, exit, probe);
            self.insertions.probe(end, "if(0){default:@;}", probe);
        }
        self.insertions.put(end, "}");
        self.graph.enter(exit);
        Some(end)
    }

    fn loop_body(
        &mut self,
        start: usize,
        body: (usize, Probe),
        next_round: usize,
        exit: usize,
    ) -> Option<usize> {
        let head = self.graph.current();
        self.enclosures.push(Enclosure {
            exit,
            next_round: Some(next_round),
            head,
            has_default: false,
        });
        let end = self.arm(start, body, next_round)?;
        self.enclosures.pop().map(|_| end)
    }

    /// The probe is for a condition that fails. A `break` jumps past it.
    fn leave_loop(&mut self, end: usize, (exit, probe): (usize, Probe)) -> Option<usize> {
        self.insertions.probe(end, format!("@;rtscope_exit_{exit}:;"), probe);
        self.graph.enter(exit);
        Some(end)
    }

    fn constant(&self, condition: Span) -> Option<bool> {
        if condition.is_empty() {
            Some(true)
        } else {
            literal::value(self.source, condition).map(|it| it != 0)
        }
    }

    fn enter_loop(&mut self, start: usize) -> usize {
        let head = self.graph.block();
        self.insertions.probe(start, "@;", self.graph.jump(head));
        self.graph.enter(head);
        head
    }

    fn while_loop(&mut self, start: usize) -> Option<usize> {
        let (header, [body, exit], head) =
            (self.header(start)?, self.targets(), self.enter_loop(start));
        self.line(header.clone())?;
        self.branch(self.constant(self.source.inside(start + 1)), [body, exit]);
        let end = self.loop_body(header.end, body, head, exit.0)?;
        self.leave_loop(end, exit)
    }

    fn do_loop(&mut self, start: usize) -> Option<usize> {
        let ([body, exit], again, test) = (self.targets(), self.graph.probe(), self.graph.block());
        self.insertions.probe(
            start,
            format!("@;goto rtscope_first_{test};"),
            self.graph.jump(body.0),
        );
        self.insertions.probe(start + 1, format!("{{@;rtscope_first_{test}:"), again);
        let keyword = self.loop_body(start + 1, body, test, exit.0)?;
        self.insertions.put(keyword, "}");
        let header = self.header(keyword).filter(|it| self.source.at(it.end) == b";")?;
        self.graph.enter(test);
        self.line(header.clone())?;
        self.branch(self.constant(self.source.inside(keyword + 1)), [(body.0, again), exit]);
        self.leave_loop(header.end + 1, exit)
    }

    fn for_loop(&mut self, start: usize) -> Option<usize> {
        let (header, [body, exit], depth) =
            (self.header(start)?, self.targets(), self.scope.depth());
        let [first, condition, step] =
            self.source.split(self.source.inside(start + 1), b";").try_into().ok()?;
        self.simple(first)?;
        let (head, stepping) = (self.enter_loop(start), self.graph.block());
        // With its semicolon, so that it is a line even where it is left out.
        self.line(condition.start..condition.end + 1)?;
        self.branch(self.constant(condition), [body, exit]);
        let end = self.loop_body(header.end, body, stepping, exit.0)?;
        self.graph.enter(stepping);
        let probe = self.graph.jump(head);
        if !step.is_empty() {
            self.line(step.clone())?;
            self.insertions.probe(step.end, ",@", probe);
        }
        self.scope.leave(depth);
        self.leave_loop(end, exit)
    }

    fn jump(&mut self, start: usize) -> Option<usize> {
        let (source, end) = (self.source, self.semicolon(start)?);
        let target = match source.at(start) {
            b"goto" if end == start + 2 => Some((self.labelled(start + 1), false)),
            b"goto" => return None,
            b"break" => Some(self.enclosures.last().map(|it| (it.exit, it.next_round.is_some()))?),
            b"continue" => {
                Some((self.enclosures.iter().rev().find_map(|it| it.next_round)?, false))
            }
            _ => None,
        };
        match target {
            Some((block, leaves_loop)) => {
                self.graph
                    .write(Line { digest: Digest::of_all(source.texts(start..end)), token: start });
                let text =
                    if leaves_loop { format!("@;goto rtscope_exit_{block};") } else { "@;".into() };
                self.insertions.probe(start, text, self.graph.jump(block));
            }
            None => self.line(start..end)?,
        }
        self.graph.enter_unreachable();
        Some(end + 1)
    }
}

/// Otherwise it counts only where its names are used.
fn does_something(source: &Source<'_>, whole: &Declaration) -> bool {
    let tokens = whole.specifiers.start..whole.end;
    let may_vary = |index: usize| {
        source.at(index) == b"[" && source.inside(index).any(|it| source.is_word(it))
    };
    // A constant counts at its uses too, but as a line it is searched for functions that open files.
    let is_set_here = |mut value: Span| {
        !whole.is(source, "static") || value.any(|it| source.key(it).is_some_and(calls::is_watched))
    };
    { tokens }.any(may_vary)
        || whole
            .declarators
            .iter()
            .any(|it| it.name.is_none() || it.initialiser(source).is_some_and(is_set_here))
}
