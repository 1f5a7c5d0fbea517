//! Whether a test executed changed code, judged by the lines that it ran and by no technique.

use std::collections::BTreeSet;

use crate::study::{
    Body, Dependency, DependencyKind, Digest, Digester, Member, Name, Observation, Position,
    Project, Run,
};

/// The members whose code differs between two revisions, as they are at one of the two.
pub struct Edits<'a>(Vec<Edited<'a>>);

struct Edited<'a> {
    unit: Dependency,
    member: &'a Member,
    first_edge: u32,
    body: &'a Body,
}

impl<'a> Edits<'a> {
    /// At the baseline, and at the revision.
    pub fn between(project: &'a Project, baseline: Position, position: Position) -> [Self; 2] {
        let touched = project.units.touched(baseline, position);
        [(baseline, position), (position, baseline)].map(|sides| {
            Self(touched.iter().flat_map(|name| edited(project, name, sides)).collect())
        })
    }

    /// The lines that a run went through in them. Equal on both sides, it ran no changed code.
    pub fn path(&self, run: &Run) -> Digest {
        let mut digester = Digester::default();
        for edited in &self.0 {
            let seen = run.trace.as_deref().and_then(|trace| trace.find(&edited.unit));
            let Some(seen) = seen.filter(|seen| seen.crossed(edited.first_edge)) else { continue };
            let Member { name, signature, modifiers, .. } = edited.member;
            digester.add(&*edited.unit.name).add(&**name).add(&**signature);
            digester.number(*modifiers as usize);
            for block in edited.entered(seen) {
                edited.body.blocks[block as usize].lines.iter().for_each(|it| _ = digester.add(it));
            }
        }
        digester.finish()
    }
}

impl Edited<'_> {
    fn entered(&self, seen: &Observation) -> BTreeSet<u32> {
        let edges = self.body.targets().zip(self.first_edge..=u32::MAX);
        edges.filter(|(_, edge)| seen.crossed(*edge)).map(|(block, _)| block).collect()
    }
}

fn edited<'a>(
    project: &'a Project,
    name: &Name,
    (own, other): (Position, Position),
) -> Vec<Edited<'a>> {
    let [own, other] = [own, other].map(|at| project.program(at).unit(name));
    let unchanged: BTreeSet<_> = (other.iter().flat_map(|unit| &unit.members))
        .map(|member| (member.key(), member.body(), member.modifiers))
        .collect();
    let members = own.into_iter().flat_map(|unit| unit.numbered_members());
    let mut edited: Vec<Edited<'a>> = members
        .filter(|(member, _)| !unchanged.contains(&(member.key(), member.body(), member.modifiers)))
        .filter_map(|(member, first_edge)| {
            let unit = Dependency::global(DependencyKind::Unit, name.clone());
            Some(Edited { unit, member, first_edge, body: project.bodies.get(&member.body()?)? })
        })
        .collect();
    edited.sort_by_key(|edited| edited.member.key());
    edited
}
