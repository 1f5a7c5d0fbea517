//! What each technique would select if a commit put a mutant's fault into the program.

use super::techniques::{ChangedRevision, TECHNIQUES};
use super::{Change, ChangeKind, Ignored, IndexedChanges, Reach, TechniqueSet, compare, sweep};
use crate::study::{
    Bodies, Body, Dependency, DependencyKind, Implementation, Mutant, Name, Position, Project,
    Suite,
};

/// A test that some technique selects for a mutant.
pub struct SelectedForMutant<'a> {
    pub test: &'a Name,
    /// How long it takes without the mutant.
    pub duration_ms: Option<u32>,
    pub techniques: TechniqueSet,
}

/// For each of the mutants of the commit at `base`, the tests that any technique selects. A mutant
/// is a variant of that commit, and goes through the same comparison and sweep as any revision.
pub fn select_for_mutants<'a>(
    project: &Project,
    suite: &'a Suite,
    base: Position,
    mutants: &[&Mutant],
    ignored: &Ignored,
) -> Vec<Vec<SelectedForMutant<'a>>> {
    // Whatever the recorder could not follow depends on all code.
    let mut untracked = Vec::new();
    for (dependency, _) in suite.states.at(base) {
        if dependency.kind == DependencyKind::Untracked {
            let reach = vec![Reach::Observed(dependency.clone())];
            untracked.push(Change::new(dependency.clone(), None, ChangeKind::Content, reach, None));
        }
    }
    let mut variants = Vec::new();
    for mutant in mutants {
        let in_program = changes_of(project, base, mutant).unwrap_or_else(|| whole_unit(mutant));
        let changes: Vec<&Change> = in_program.iter().chain(&untracked).collect();
        let variant = ChangedRevision {
            project,
            suite,
            position: base,
            baseline: Some(base),
            changes: &changes,
        };
        variants.push(IndexedChanges::for_techniques(TECHNIQUES, &variant, ignored));
    }

    let mut selected: Vec<Vec<SelectedForMutant<'a>>> =
        mutants.iter().map(|_| Vec::new()).collect();
    let mut reasons = Vec::new();
    sweep(suite, suite.tests.histories(), &variants, |visited| {
        visited.find_reasons(&mut reasons);
        let techniques: TechniqueSet = reasons.iter().map(|it| it.selecting()).collect();
        if techniques != TechniqueSet::NONE {
            let (test, duration_ms) = (visited.history.name(), visited.latest.duration_ms);
            selected[visited.revision_index].push(SelectedForMutant {
                test,
                duration_ms,
                techniques,
            });
        }
    });
    selected
}

/// `None` if the mutant does not fit the stored program.
fn changes_of(project: &Project, base: Position, mutant: &Mutant) -> Option<Vec<Change>> {
    // A commit that changed only such code would show no change either.
    let Some(mutated) = &mutant.body else { return Some(Vec::new()) };
    let old = project.program(base).unit(&mutant.unit)?;
    let mut bodies = Bodies::default();
    for digest in old.members.iter().filter_map(|member| member.body()) {
        bodies.insert_packed(digest, project.bodies.packed(&digest)?);
    }
    let mut new = old.clone();
    let is_mutated =
        |name: &Name, signature: &Name| *name == mutant.method && *signature == mutant.signature;
    let member = new.members.iter_mut().find(|it| is_mutated(&it.name, &it.signature))?;
    let packed = mutated.packed(bodies.packed(&member.body()?)?)?;
    let edges = Body::unpack(&packed)?.edge_count() as u32;
    member.implementation = Implementation::Code { body: mutated.digest, edges };
    bodies.insert_packed(mutated.digest, &packed);
    Some(compare::edited_unit(project.program(base), &mutant.unit, [old, &new], &bodies))
}

/// In doubt, a mutant concerns every test that used its class.
fn whole_unit(mutant: &Mutant) -> Vec<Change> {
    let unit = Dependency::global(DependencyKind::Unit, mutant.unit.clone());
    vec![Change::new(unit.clone(), None, ChangeKind::Content, vec![Reach::Observed(unit)], None)]
}
