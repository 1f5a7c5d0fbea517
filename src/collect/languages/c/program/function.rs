//! Reads a function's statements, and both builds its graph and places its probes.
//!
//! Probes are statements between the program's own, so that no condition is compiled differently.
//! In the inserted text, `@` stands for the probe. For example:
//!
//! ```text
//! if (c) s;      becomes   if (c) {@; s; @;} else {@;}
//! while (c) s;   becomes   @; while (c) {@; s; @;} @; exit:;
//! case 1:        becomes   @; if (0) { case 1: @; }
//! ```

use std::collections::HashMap;

use super::declaration::Declaration;
use super::graph::{BuiltCfg, CanonicalLine, CfgBuilder, ENTRY};
use super::lexer::{LexedSource, Span, is_among};
use super::probes::{Insertions, Probe};
use super::scope::Scope;
use super::{calls, literal};
use crate::study::{Digest, EdgeLabel};

/// How deeply statements may nest, `else if` included. Each level adds braces, of which some
/// compilers take only 256.
const MAX_DEPTH: usize = 200;
/// These make control flow that the statements do not show.
const UNFOLLOWED: &[&str] = &["__label__", "__cleanup__"];
const STATEMENT_KEYWORDS: &[&str] =
    &["if", "else", "for", "while", "do", "switch", "case", "default"];
const JUMPS: &[&str] = &["goto", "break", "continue"];

/// A loop or a `switch` that is being read, and so decides where `break`, `continue` and `case`
/// belong.
struct JumpContext {
    /// The block that `break` leads to.
    exit: usize,
    /// Where `continue` leads. A `switch` has none.
    next_round: Option<usize>,
    /// The block that ends with the condition.
    head: usize,
    has_default: bool,
}

/// A block, and the probe of one edge into it.
#[derive(Clone, Copy)]
struct Target {
    block: usize,
    probe: Probe,
}

/// Reads the function whose body opens at the token `brace`. If its control flow cannot be
/// followed, it becomes one block.
pub fn read(
    scope: &mut Scope<'_, '_>,
    function: &Declaration,
    brace: usize,
) -> (BuiltCfg, Insertions) {
    let followed = FunctionReader::new(scope, function, brace).follow(brace);
    scope.leave(0);
    followed.unwrap_or_else(|| FunctionReader::new(scope, function, brace).into_one_block(brace))
}

/// A recursive-descent parser for the statements of one function.
///
/// Its methods for statements take the index of the first token, and return that of the one after
/// the last. They return `None` if the control flow cannot be followed.
struct FunctionReader<'r, 's, 'a> {
    source: &'s LexedSource<'a>,
    scope: &'r mut Scope<'s, 'a>,
    graph: CfgBuilder,
    insertions: Insertions,
    jump_contexts: Vec<JumpContext>,
    /// The block of each label that has been named so far.
    labels: HashMap<&'a [u8], usize>,
    depth: usize,
    /// The function's closing brace.
    end: usize,
}

impl<'r, 's, 'a> FunctionReader<'r, 's, 'a> {
    fn new(scope: &'r mut Scope<'s, 'a>, function: &Declaration, brace: usize) -> Self {
        let (mut graph, mut insertions) = (CfgBuilder::new(), Insertions::default());
        graph.write(scope.signature(function));
        insertions.probe(brace + 1, "@;{", ENTRY);
        insertions.put(function.end, "}");

        Self {
            source: scope.source,
            scope,
            graph,
            insertions,
            jump_contexts: Vec::new(),
            labels: HashMap::new(),
            depth: 0,
            end: function.end - 1,
        }
    }

    fn follow(mut self, brace: usize) -> Option<(BuiltCfg, Insertions)> {
        let source = self.source;
        // A `#pragma` may have to stand right before its statement, and a `cleanup` attribute
        // calls a function that no statement shows.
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

    /// Makes the function one block, in which each `;` and `}` ends a line.
    fn into_one_block(mut self, brace: usize) -> (BuiltCfg, Insertions) {
        let (source, mut start) = (self.source, brace + 1);
        for end in (brace + 1..=self.end).filter(|it| matches!(source.at(*it), b";" | b"}")) {
            self.graph.write(self.scope.line(start..end + 1, &mut self.insertions));
            start = end + 1;
        }
        (self.graph.finish().expect("one block has no jumps"), self.insertions)
    }

    /// Adds a line to the current block. It fails if a statement within an expression jumps.
    fn line(&mut self, span: Span) -> Option<()> {
        if self.source.has_any(span.start + 1..span.end, JUMPS) {
            return None;
        }
        self.graph.write(self.scope.line(span, &mut self.insertions));
        Some(())
    }

    /// The semicolon that ends the statement at `start`.
    fn semicolon(&self, start: usize) -> Option<usize> {
        let mut tokens = self.source.outermost(start..self.end);
        let end = tokens.find(|token| matches!(self.source.at(*token), b";" | b"}"))?;
        (self.source.at(end) == b";").then_some(end)
    }

    /// The tokens of a keyword and its condition.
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
        self.depth += 1;
        if self.depth >= MAX_DEPTH {
            return None;
        }
        let source = self.source;
        let mut start = start;
        while self.is_label(start) {
            start = self.label(start)?;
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

    /// Reads a declaration or an expression. `span` lacks its semicolon.
    fn simple(&mut self, span: Span) -> Option<usize> {
        let (source, end) = (self.source, span.end + 1);
        let is_type = |word: &[u8]| self.scope.is_type(word);
        if source.past_attributes(span.start) == span.end
            && source.has_any(span.clone(), &["fallthrough", "__fallthrough__"])
        {
            // This attribute must stand right before a label, where a probe now is, so it is
            // commented out.
            self.insertions.put(span.start, "/*");
            self.insertions.put(span.end, "*/");
        } else if source.declares(span.start, &is_type) {
            let declaration = source.declaration(span.clone(), &is_type);
            self.scope.declare(&declaration);
            if declaration.body.is_some() {
                // A nested function.
                return None;
            }
            if does_something(source, &declaration) {
                self.line(span)?;
            }
        } else if !span.is_empty() {
            // No expression has these, so the text is not what it was taken for.
            let mut tokens = source.outermost(span.clone());
            if tokens.any(|token| is_among(source.at(token), STATEMENT_KEYWORDS)) {
                return None;
            }
            self.line(span)?;
        }
        Some(end)
    }

    fn is_label(&self, start: usize) -> bool {
        let source = self.source;
        matches!(source.at(start), b"case" | b"default")
            || (source.is_word(start) && source.at(start + 1) == b":")
    }

    /// Reads a label, which starts a block. A `case` has two edges into it: one from the statement
    /// before, and one from its `switch`. `if(0)` keeps the first from running the second's probe.
    fn label(&mut self, start: usize) -> Option<usize> {
        let source = self.source;
        let is_case = matches!(source.at(start), b"case" | b"default");
        let colon = source.find(start..self.end, b":")?;
        if source.find(start..colon, b"?").is_some() {
            // That colon belongs to a conditional expression.
            return None;
        }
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
        Some(colon + 1)
    }

    /// The block of the label whose name is at this token.
    fn labelled(&mut self, name: usize) -> usize {
        *self.labels.entry(self.source.at(name)).or_insert_with(|| self.graph.block())
    }

    /// Adds the edge from the innermost `switch` to `block`, and returns its probe. `value` is
    /// empty for the default.
    fn case(&mut self, value: Span, block: usize) -> Option<Probe> {
        let switch = self.jump_contexts.iter_mut().rfind(|it| it.next_round.is_none())?;
        switch.has_default |= value.is_empty();
        let label = match literal::value(self.source, value.clone()) {
            _ if value.is_empty() => EdgeLabel::Default,
            Some(number) => EdgeLabel::Case(number.into()),
            // Which tests it catches is unknown, so a change to it is a change to the whole switch.
            None => {
                let digest = self.scope.digest(value);
                self.graph.amend_last_line(switch.head, digest);
                // The key lies above every plain value.
                EdgeLabel::Case(i64::from_be_bytes(digest.0) & i64::MAX | 1 << 62)
            }
        };
        let probe = self.graph.probe();
        self.graph.edge(switch.head, label, block, probe);
        Some(probe)
    }

    /// Reads a statement that `entry` leads into, and that goes on to the block `next`. It gets
    /// braces of its own, to hold the probes.
    fn arm(&mut self, start: usize, entry: Target, next: usize) -> Option<usize> {
        self.insertions.probe(start, "{@;", entry.probe);
        self.graph.enter(entry.block);
        let end = self.statement(start)?;
        self.insertions.probe(end, ";@;}", self.graph.jump(next));
        Some(end)
    }

    /// Ends the current block with a branch. If the condition is `constant`, there is one edge only.
    fn branch(&mut self, constant: Option<bool>, yes: Target, no: Target) {
        let from = self.graph.current();
        if let Some(holds) = constant {
            let only = if holds { yes } else { no };
            self.graph.edge(from, EdgeLabel::Always, only.block, only.probe);
        } else {
            self.graph.edge(from, EdgeLabel::True, yes.block, yes.probe);
            self.graph.edge(from, EdgeLabel::False, no.block, no.probe);
        }
    }

    fn new_target(&mut self) -> Target {
        Target { block: self.graph.block(), probe: self.graph.probe() }
    }

    fn conditional(&mut self, start: usize) -> Option<usize> {
        let header = self.header(start)?;
        let (yes, no) = (self.new_target(), self.new_target());
        let join = self.graph.block();
        self.line(header.clone())?;
        self.branch(None, yes, no);
        let mut end = self.arm(header.end, yes, join)?;
        if self.source.at(end) == b"else" {
            end = self.arm(end + 1, no, join)?;
        } else {
            self.insertions.probe(end, "else{@;}", no.probe);
            self.graph.enter(no.block);
            self.graph.jump(join);
        }
        self.graph.enter(join);
        Some(end)
    }

    /// A `switch` without a default is given one, to hold the probe of the edge that skips it.
    fn switch(&mut self, start: usize) -> Option<usize> {
        let header = self.header(start)?;
        // No edge leads to what stands before the first `case`.
        let (unreachable, exit) = (self.new_target(), self.new_target());
        self.line(header.clone())?;
        let head = self.graph.current();
        self.jump_contexts.push(JumpContext {
            exit: exit.block,
            next_round: None,
            head,
            has_default: false,
        });
        self.insertions.put(header.end, "{");
        let end = self.arm(header.end, unreachable, exit.block)?;
        if !self.jump_contexts.pop()?.has_default {
            self.graph.edge(head, EdgeLabel::Default, exit.block, exit.probe);
            self.insertions.probe(end, "if(0){default:@;}", exit.probe);
        }
        self.insertions.put(end, "}");
        self.graph.enter(exit.block);
        Some(end)
    }

    fn loop_body(
        &mut self,
        start: usize,
        body: Target,
        next_round: usize,
        exit: usize,
    ) -> Option<usize> {
        let head = self.graph.current();
        self.jump_contexts.push(JumpContext {
            exit,
            next_round: Some(next_round),
            head,
            has_default: false,
        });
        let end = self.arm(start, body, next_round)?;
        self.jump_contexts.pop();
        Some(end)
    }

    /// Places the probe for a loop's condition that fails, and after it the label to which a
    /// `break` jumps instead.
    fn leave_loop(&mut self, end: usize, exit: Target) -> Option<usize> {
        self.insertions.probe(end, format!("@;rtscope_exit_{}:;", exit.block), exit.probe);
        self.graph.enter(exit.block);
        Some(end)
    }

    /// The value of a loop's condition, if that is a plain literal or is left out.
    fn constant(&self, condition: Span) -> Option<bool> {
        if condition.is_empty() {
            Some(true)
        } else {
            literal::value(self.source, condition).map(|value| value != 0)
        }
    }

    /// Starts the block that holds a loop's condition, and returns it.
    fn enter_loop(&mut self, start: usize) -> usize {
        let head = self.graph.block();
        self.insertions.probe(start, "@;", self.graph.jump(head));
        self.graph.enter(head);
        head
    }

    fn while_loop(&mut self, start: usize) -> Option<usize> {
        let header = self.header(start)?;
        let (body, exit) = (self.new_target(), self.new_target());
        let head = self.enter_loop(start);
        self.line(header.clone())?;
        self.branch(self.constant(self.source.inside(start + 1)), body, exit);
        let end = self.loop_body(header.end, body, head, exit.block)?;
        self.leave_loop(end, exit)
    }

    /// The probe of the edge that repeats the loop stands at the start of its body, so the first
    /// round jumps over it.
    fn do_loop(&mut self, start: usize) -> Option<usize> {
        let (body, exit) = (self.new_target(), self.new_target());
        let again = Target { block: body.block, probe: self.graph.probe() };
        let test = self.graph.block();
        let first_round = self.graph.jump(body.block);
        self.insertions.probe(start, format!("@;goto rtscope_first_{test};"), first_round);
        self.insertions.probe(start + 1, format!("{{@;rtscope_first_{test}:"), again.probe);
        let keyword = self.loop_body(start + 1, body, test, exit.block)?;
        self.insertions.put(keyword, "}");
        let header = self.header(keyword).filter(|header| self.source.at(header.end) == b";")?;
        self.graph.enter(test);
        self.line(header.clone())?;
        self.branch(self.constant(self.source.inside(keyword + 1)), again, exit);
        self.leave_loop(header.end + 1, exit)
    }

    fn for_loop(&mut self, start: usize) -> Option<usize> {
        let header = self.header(start)?;
        let (body, exit) = (self.new_target(), self.new_target());
        let depth = self.scope.depth();
        let [first, condition, step] =
            self.source.split(self.source.inside(start + 1), b";").try_into().ok()?;
        self.simple(first)?;
        let head = self.enter_loop(start);
        let stepping = self.graph.block();
        // The condition takes its semicolon along, so that it is a line even if it is left out.
        self.line(condition.start..condition.end + 1)?;
        self.branch(self.constant(condition), body, exit);
        let end = self.loop_body(header.end, body, stepping, exit.block)?;
        self.graph.enter(stepping);
        let probe = self.graph.jump(head);
        if !step.is_empty() {
            self.line(step.clone())?;
            self.insertions.probe(step.end, ",@", probe);
        }
        self.scope.leave(depth);
        self.leave_loop(end, exit)
    }

    /// Reads `return`, `goto`, `break` or `continue`.
    fn jump(&mut self, start: usize) -> Option<usize> {
        let end = self.semicolon(start)?;
        match self.source.at(start) {
            b"goto" if end == start + 2 => {
                let block = self.labelled(start + 1);
                self.jump_to(block, start..end, "@;");
            }
            // A computed `goto` may lead anywhere.
            b"goto" => return None,
            b"break" => {
                let JumpContext { exit, next_round, .. } = *self.jump_contexts.last()?;
                if next_round.is_some() {
                    self.jump_to(exit, start..end, &format!("@;goto rtscope_exit_{exit};"));
                } else {
                    self.jump_to(exit, start..end, "@;");
                }
            }
            b"continue" => {
                let block = self.jump_contexts.iter().rev().find_map(|it| it.next_round)?;
                self.jump_to(block, start..end, "@;");
            }
            _ => self.line(start..end)?,
        }
        self.graph.enter_unreachable();
        Some(end + 1)
    }

    /// Ends the current block with a statement that jumps, and puts `text` before that statement.
    /// Only its tokens are hashed: a label is no variable, even if one has the same name.
    fn jump_to(&mut self, block: usize, statement: Span, text: &str) {
        let token = statement.start;
        let digest = Digest::of_all(self.source.texts(statement));
        self.graph.write(CanonicalLine { digest, token });
        self.insertions.probe(token, text, self.graph.jump(block));
    }
}

/// Whether a local declaration is a line of its function, because it runs code: it sets a variable,
/// or declares an array whose length may vary. Otherwise it counts only where its names are used.
fn does_something(source: &LexedSource<'_>, declaration: &Declaration) -> bool {
    let mut tokens = declaration.specifiers.start..declaration.end;
    let may_vary = |index: usize| {
        source.at(index) == b"[" && source.inside(index).any(|it| source.is_word(it))
    };
    // A static variable is set before the program runs. It is a line only if its value names a
    // function that opens files, because only lines are searched for those.
    let is_set_here = |mut value: Span| {
        !declaration.is(source, "static")
            || value.any(|it| source.key(it).is_some_and(calls::is_watched))
    };
    tokens.any(may_vary)
        || declaration
            .declarators
            .iter()
            .any(|it| it.name.is_none() || it.initialiser(source).is_some_and(is_set_here))
}
