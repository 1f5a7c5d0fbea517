//! Says in source lines where a test met an edit within a method, or which branch kept it away.

use std::collections::{BTreeSet, VecDeque};

use super::evidence::Diff;
use crate::report::wording::{self, Wording};
use crate::select::{Change, DangerousEdges, Reach, Technique};
use crate::study::{Body, EdgeLabel, Language, Observation, Trace};

/// An edited member is the old version of a member whose body changed, with its source lines.
pub struct EditedMember<'a> {
    change: &'a Change,
    language: &'a Language,
    body: Body,
    file: String,
    /// The source line of each canonical line, or 0 where that is unknown.
    source_lines: &'a [u32],
}

/// This is an edge of the member's control-flow graph.
struct GraphEdge {
    origin: EdgeOrigin,
    /// The index of the block that it leads to.
    target: usize,
}

/// This is where an edge comes from.
#[derive(Clone, Copy)]
enum EdgeOrigin {
    Call,
    Exception,
    /// The block with that index, which it leaves under that label.
    Block(usize, EdgeLabel),
}

impl<'a> EditedMember<'a> {
    /// `None` if the change is no edit of a body, or the study lacks the old body.
    pub fn of(diff: Diff<'a>, change: &'a Change) -> Option<Self> {
        if !change.is_body_edit {
            return None;
        }
        let language = &diff.project.language;
        let member = change.member.as_ref()?;
        let baseline = diff.project.revisions[diff.position].baseline?;
        let version = diff.project.program(baseline).version(&member.unit)?;
        let index = version.unit.members.iter().position(|candidate| member.names(candidate))?;
        let file = match &version.source_location.source {
            Some(path) => wording::file_name(path).into(),
            None => language.short_unit_name(&member.unit),
        };
        Some(Self {
            change,
            language,
            body: diff.project.bodies.get(&version.unit.members[index].body()?)?,
            file,
            source_lines: version.source_location.lines.get(index).map_or(&[], Vec::as_slice),
        })
    }

    fn name(&self) -> String {
        Wording::of(self.language).changed_thing(self.change)
    }

    /// Says where a canonical line is: "at Money.java:41", or only in which member if the build
    /// keeps no line numbers.
    fn at(&self, canonical_line: usize) -> String {
        match self.source_lines.get(canonical_line) {
            Some(&number) if number > 0 => format!("at {}:{number}", self.file),
            _ => format!("in {}", self.name()),
        }
    }

    /// The index of the block's first canonical line.
    fn first_line(&self, block: usize) -> usize {
        self.body.blocks[..block].iter().map(|block| block.lines.len()).sum()
    }

    /// The edges in the order in which a trace numbers them: the call, the entries of exception
    /// handlers, and then the edges that leave each block.
    fn edges(&self) -> Vec<GraphEdge> {
        let mut origins = Vec::new();
        for entry in 0..self.body.entries.len() {
            origins.push(if entry == 0 { EdgeOrigin::Call } else { EdgeOrigin::Exception });
        }
        for (index, block) in self.body.blocks.iter().enumerate() {
            origins.extend(block.edges.iter().map(|edge| EdgeOrigin::Block(index, edge.label)));
        }
        let edges = origins.into_iter().zip(self.body.targets());
        edges.map(|(origin, target)| GraphEdge { origin, target: target as usize }).collect()
    }

    /// "takes the branch at Money.java:41", or `None` for an edge that is always taken.
    fn describe_choice(&self, edge: &GraphEdge) -> Option<String> {
        let end_of = |block: usize| self.at(self.first_line(block + 1).saturating_sub(1));
        Some(match edge.origin {
            EdgeOrigin::Call | EdgeOrigin::Block(_, EdgeLabel::Always) => return None,
            EdgeOrigin::Exception => {
                format!("catches an exception {}", self.at(self.first_line(edge.target)))
            }
            EdgeOrigin::Block(from, EdgeLabel::True | EdgeLabel::False) => {
                format!("takes the branch {}", end_of(from))
            }
            EdgeOrigin::Block(from, EdgeLabel::Case(_)) => {
                format!("takes that case of the switch {}", end_of(from))
            }
            EdgeOrigin::Block(from, EdgeLabel::Default) => {
                format!("takes the default of the switch {}", end_of(from))
            }
        })
    }

    /// Follows a sentence that names lines, which are those of the old version.
    fn note_on_lines(&self) -> &'static str {
        if self.source_lines.iter().any(|line| *line > 0) { " (old version)" } else { "" }
    }

    /// Says why the technique selects a test that crossed one of the dangerous edges.
    pub fn why_selected(&self, technique: Technique, danger: &DangerousEdges) -> String {
        let at_change = self.at(danger.line);
        let note = self.note_on_lines();
        if technique == Technique::BLOCK {
            return format!("enters the changed block {at_change}{note}");
        }
        let edges = self.edges();
        let first = danger.edges.first().and_then(|edge| edges.get(*edge as usize));
        match first.and_then(|edge| self.describe_choice(edge)) {
            Some(choice) => {
                // The choice has named the file already.
                let at_line = at_change.replace(&format!("{}:", self.file), "line ");
                format!("{choice} to the change {at_line}{note}")
            }
            None => format!("reaches the change {at_change}{note}"),
        }
    }

    /// Says why the technique leaves out a test that ran the member.
    pub fn why_spared(&self, technique: Technique, trace: &Trace) -> Option<String> {
        let observation = trace.find(&self.change.subject)?;
        let Some(Reach::Crossed { entry, danger, .. }) = self.change.reach_of(technique).next()
        else {
            return Some(format!("all code that can run in {} does as before", self.name()));
        };
        let at_change = self.at(danger.line);
        let has_other_changes = self.change.reach_of(technique).any(|reach| match reach {
            Reach::Crossed { danger: other, .. } => self.at(other.line) != at_change,
            _ => false,
        });
        let note = self.note_on_lines();
        let more = if has_other_changes { ", nor meets any other change" } else { "" };
        if let Some(choice) = self.choice_not_taken(observation, *entry, danger) {
            return Some(format!("never {choice}{note}{more}"));
        }
        let how = if self.language.has_exceptions() {
            "leaves by an exception"
        } else {
            "ends or jumps away"
        };
        Some(format!("{how} before the change {at_change}{note}{more}"))
    }

    /// Finds the choice that kept the test away from the change.
    ///
    /// The search goes backwards from the dangerous edges, breadth first, until it comes to an edge
    /// that leaves a block which the test did enter. The test could have taken that edge, and did
    /// not. `first_edge` is the number of the member's first edge within its unit.
    fn choice_not_taken(
        &self,
        observation: &Observation,
        first_edge: u32,
        danger: &DangerousEdges,
    ) -> Option<String> {
        let edges = self.edges();
        let mut pending: VecDeque<usize> = danger.edges.iter().map(|edge| *edge as usize).collect();
        let mut visited_blocks = BTreeSet::new();
        while let Some(index) = pending.pop_front() {
            let edge = edges.get(index)?;
            let EdgeOrigin::Block(block, _) = edge.origin else {
                return self.describe_choice(edge);
            };
            let incoming: Vec<usize> =
                (0..edges.len()).filter(|other| edges[*other].target == block).collect();
            let is_crossed =
                |other: &usize| observation.crossed(first_edge.saturating_add(*other as u32));
            if incoming.iter().any(is_crossed) {
                return self.describe_choice(edge);
            }
            if visited_blocks.insert(block) {
                pending.extend(incoming);
            }
        }
        None
    }
}
