//! Puts a dangerous edge, a changed block, or the branch that spared a test, in source lines.

use std::collections::{BTreeSet, VecDeque};

use super::evidence::Diff;
use crate::report::wording;
use crate::select::{Change, DangerousEdges, Reach, Technique};
use crate::study::{Body, EdgeLabel, Observation, Trace};

/// The old version of an edited member.
pub struct Paths<'a> {
    change: &'a Change,
    body: Body,
    file: String,
    lines: &'a [u32],
}

/// Where an edge comes from.
enum Origin {
    Call,
    Exception,
    Block(usize, EdgeLabel),
}

impl<'a> Paths<'a> {
    pub fn of(diff: Diff<'a>, change: &'a Change) -> Option<Self> {
        if !change.is_body_edit {
            return None;
        }
        let member = change.member.as_ref()?;
        let baseline = diff.project.revisions[diff.position].baseline?;
        let version = diff.project.program(baseline).version(&member.unit)?;
        let index = version.unit.members.iter().position(|it| member.names(it))?;
        let source = version.source_location.source.as_deref();
        Some(Self {
            change,
            body: diff.project.bodies.get(&version.unit.members[index].body()?)?,
            file: source.map_or_else(
                || wording::short_name(&member.unit),
                |it| wording::file_name(it).into(),
            ),
            lines: version.source_location.lines.get(index).map_or(&[], Vec::as_slice),
        })
    }

    /// "Money.java:41", or the member where the build keeps no line numbers.
    fn at(&self, line: usize) -> String {
        match self.lines.get(line).filter(|number| **number > 0) {
            Some(number) => format!("at {}:{number}", self.file),
            None => format!("in {}", wording::subject(self.change)),
        }
    }

    fn first_line(&self, block: usize) -> usize {
        self.body.blocks[..block].iter().map(|block| block.lines.len()).sum()
    }

    fn origins(&self) -> Vec<(Origin, usize)> {
        let entries = (0..self.body.entries.len())
            .map(|nth| if nth == 0 { Origin::Call } else { Origin::Exception });
        let inner = self.body.blocks.iter().enumerate().flat_map(|(index, block)| {
            block.edges.iter().map(move |edge| Origin::Block(index, edge.label))
        });
        entries.chain(inner).zip(self.body.targets().map(|to| to as usize)).collect()
    }

    /// "takes the branch at Money.java:41", for an edge that is a matter of choice.
    fn choice(&self, (origin, to): &(Origin, usize)) -> Option<String> {
        let end = |block: usize| self.at(self.first_line(block + 1).saturating_sub(1));
        Some(match origin {
            Origin::Call | Origin::Block(_, EdgeLabel::Always) => return None,
            Origin::Exception => format!("catches an exception {}", self.at(self.first_line(*to))),
            Origin::Block(from, EdgeLabel::True | EdgeLabel::False) => {
                format!("takes the branch {}", end(*from))
            }
            Origin::Block(from, EdgeLabel::Case(_)) => {
                format!("takes that case of the switch {}", end(*from))
            }
            Origin::Block(from, EdgeLabel::Default) => {
                format!("takes the default of the switch {}", end(*from))
            }
        })
    }

    pub fn selected(
        &self,
        technique: Technique,
        DangerousEdges { edges, line }: &DangerousEdges,
    ) -> String {
        let (origins, change) = (self.origins(), self.at(*line));
        let edge = edges.first().and_then(|edge| origins.get(*edge as usize));
        match (technique, edge.and_then(|edge| self.choice(edge))) {
            (Technique::EDGE, Some(choice)) => {
                format!(
                    "{choice} to the change {}",
                    change.replace(&format!("{}:", self.file), "line ")
                )
            }
            (Technique::EDGE, None) => format!("reaches the change {change}"),
            _ => format!("enters the changed block {change}"),
        }
    }

    /// For a test that ran the member.
    pub fn spared(&self, technique: Technique, trace: &Trace) -> Option<String> {
        let seen = trace.find(&self.change.subject)?;
        let Some(Reach::Crossed { entry, danger, .. }) = self.change.reach_of(technique).next()
        else {
            return Some(format!(
                "all code that can run in {} does as before",
                wording::subject(self.change)
            ));
        };
        let turn = self.missed_turn(seen, *entry, danger);
        let more = self.change.reach_of(technique).any(|it| matches!(it, Reach::Crossed { danger: other, .. } if self.at(other.line) != self.at(danger.line)));
        let more = if more { ", nor meets any other change" } else { "" };
        Some(match turn {
            Some(turn) => format!("never {turn}{more}"),
            None => {
                let how = if wording::is_c(&self.change.subject.name) {
                    "ends or jumps away"
                } else {
                    "leaves by an exception"
                };
                format!("{how} before the change {}{more}", self.at(danger.line))
            }
        })
    }

    /// Going back from the danger, the nearest choice that the test faced and made otherwise.
    fn missed_turn(
        &self,
        seen: &Observation,
        entry: u32,
        danger: &DangerousEdges,
    ) -> Option<String> {
        let origins = self.origins();
        let into = |block: usize| {
            (0..origins.len()).filter(|edge| origins[*edge].1 == block).collect::<Vec<_>>()
        };
        let mut pending: VecDeque<usize> = danger.edges.iter().map(|edge| *edge as usize).collect();
        let mut visited = BTreeSet::new();
        while let Some(edge) = pending.pop_front() {
            let Origin::Block(from, _) = origins.get(edge)?.0 else {
                return self.choice(&origins[edge]);
            };
            let is_entered =
                into(from).iter().any(|it| seen.crossed(entry.saturating_add(*it as u32)));
            if is_entered {
                return self.choice(&origins[edge]);
            }
            pending.extend(visited.insert(from).then(|| into(from)).into_iter().flatten());
        }
        None
    }
}
