//! The project's own tests with one test for each method.
//!
//! Each method runs alone with fresh classes, so its trace holds its class's set-up, and whatever
//! builds the caches that it reads. Only one thing needs more care. JUnit lists the members of a
//! test class, which would make each method depend on every other's being there. That listing is
//! therefore recorded as a dependency on the class's set-up: its members other than test methods.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::module::{Framework, Module};
use super::run::{ListedMethod, Session};
use super::suite_runtime::{Candidate, SuiteRuntime};
use crate::collect::languages::definition::FrontEndContext;
use crate::study::{Digest, Digester, Member, MemberKind, Name, Unit, UnitId};

/// A lister asks JUnit for the test methods of each class, and remembers the last answer for each
/// module, because most commits do not change it.
#[derive(Default)]
pub struct MethodLister {
    /// By the module's scope: a digest of all that the answer depends on, and the answer.
    listings: HashMap<Name, (Digest, Vec<ListedMethod>)>,
}

/// These are the names of the test methods that each class declares or may hand down.
#[derive(Default)]
pub struct TestMethodNames(HashMap<Name, HashSet<String>>);

impl MethodLister {
    /// Replaces each class among the runtime's candidates by its methods, if they can be run apart.
    pub fn split(
        &mut self,
        runtime: &mut SuiteRuntime<'_>,
        context: FrontEndContext<'_>,
    ) -> Result<()> {
        for index in 0..runtime.modules.len() {
            self.update(runtime, index, context)?;
        }
        let supertypes: HashMap<&Name, &[Name]> = (runtime.built.classes.all.iter())
            .map(|class| (&class.unit_name, &class.unit.supertypes[..]))
            .collect();
        let mut split = BTreeMap::new();
        for (test, whole) in std::mem::take(&mut runtime.candidates) {
            let (_, listed) = &self.listings[&runtime.modules[whole.module].scope];
            let methods: Vec<_> = listed.iter().filter(|it| it.test_class == whole.class).collect();
            // The scope that tells the class from its namesakes does the same for its methods.
            let scope = &test[UnitId::of(&test).name.len()..];
            for method in &methods {
                let candidate = Candidate { method: Some(method.name.clone()), ..whole.clone() };
                split.entry(format!("{}{scope}", method.name).into()).or_insert(candidate);
                for class in runtime.built.classes.named(&method.called_on.replace('.', "/")) {
                    runtime.test_methods.add(&class.unit_name, method.simple_name(), &supertypes);
                }
            }
            if methods.is_empty() {
                split.insert(test, whole);
            }
        }
        runtime.candidates = split;
        Ok(())
    }

    /// Lists the methods of one module anew, unless nothing has changed that could matter.
    fn update(
        &mut self,
        runtime: &SuiteRuntime<'_>,
        index: usize,
        context: FrontEndContext<'_>,
    ) -> Result<()> {
        let module = &runtime.modules[index];
        let tests = runtime.candidates.iter().filter(|(_, candidate)| candidate.module == index);
        let jobs = runtime.jobs(tests.map(|(test, _)| test), &context.request.settings.tests);
        if jobs.is_empty() || module.frameworks().is_err() {
            self.listings.insert(module.scope.clone(), (Digest::of(""), Vec::new()));
            return Ok(());
        }
        // The platform's engines and listeners may be the project's own code.
        let code = if module.uses(Framework::Platform) {
            runtime.untracked_state()
        } else {
            runtime.built.interface(&module.class_path)
        };
        let tests = Digest::of_all(jobs.iter().map(|job| Digest::of(&*job.test)));
        let harness = module.options.common.digest.into_iter().chain([module.framework_digest()]);
        let key = Digest::of_all(harness.chain([code, tests]));
        if self.listings.get(&module.scope).is_some_and(|(known, _)| *known == key) {
            return Ok(());
        }
        context.progress.doing("listing the test methods");
        let session = Session::unrecorded(runtime, &jobs, context.workspace)?;
        let listed = session.list_methods(&jobs)?.unwrap_or_else(|problem| {
            context.progress.warn(&format!(
                "the test methods cannot be listed, so each class stays one test: {problem}"
            ));
            Vec::new()
        });
        self.listings.insert(module.scope.clone(), (key, listed));
        Ok(())
    }
}

impl TestMethodNames {
    fn add(&mut self, unit: &Name, method: &str, supertypes: &HashMap<&Name, &[Name]>) {
        if self.0.entry(unit.clone()).or_default().insert(method.into()) {
            for supertype in supertypes.get(unit).copied().unwrap_or_default() {
                self.add(supertype, method, supertypes);
            }
        }
    }

    /// A digest of how a class declares the members that JUnit may use to set a test up. Their
    /// code is no part of it, because a trace shows which of that ran.
    ///
    /// JUnit 3 and 4 pick such members from a list only by their annotations. JUnit 5 also picks
    /// them by name, as it does the source of a test's parameters.
    pub fn set_up_state(&self, name: &str, unit: &Unit, module: &Module) -> Digest {
        let picks_by_name = module.uses(Framework::Platform);
        let tests = self.0.get(name);
        let may_set_up = |member: &&Member| {
            let is_test = member.kind == MemberKind::Method
                && tests.is_some_and(|tests| tests.contains(&*member.name));
            matches!(member.kind, MemberKind::Field | MemberKind::Method)
                && if member.annotations.is_some() { !is_test } else { picks_by_name }
        };
        let mut members: Vec<&Member> = unit.members.iter().filter(may_set_up).collect();
        // Rules apply in the order of their fields, whereas JUnit sorts methods itself.
        members.sort_by_key(|member| (member.kind == MemberKind::Method).then(|| member.key()));
        let mut digester = Digester::default();
        for member in members {
            digester.add(&*member.name).add(&*member.signature).number(member.modifiers as usize);
            for digest in [member.details, member.annotations].iter().flatten() {
                digester.add(digest);
            }
        }
        digester.finish()
    }
}
