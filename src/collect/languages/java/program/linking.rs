//! Notices the changes after which a class may no longer link.
//!
//! The JVM verifies all methods of a class at once, and reflection resolves all their signatures.
//! So a method that mentions a missing class, such as one of an optional library, can break every
//! user of its class without ever being called.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::{Analyser, Classes};
use crate::collect::languages::java::jdk::Jdk;
use crate::collect::languages::java::module::Module;
use crate::collect::system::workspace::Workspace;
use crate::study::{Digest, Digester, Name, UnitProperty};

impl Analyser {
    /// Makes each member that mentions a missing class a part of its unit's shape, so that any edit
    /// of it reaches all users of the unit. The same goes for a class that is too new for the JVM.
    pub fn note_what_may_not_link(
        &mut self,
        classes: &mut Classes,
        modules: &[Module],
        jdk: &Jdk,
        workspace: &Workspace,
    ) -> Result<()> {
        let mut risks: HashMap<usize, Digester> = HashMap::new();
        for module in modules {
            let mut visible: Vec<usize> = (0..classes.all.len()).collect();
            visible.retain(|index| module.class_path.has_code_of(&classes.all[*index].folder.path));
            let missing = self.missing_classes(classes, &visible, module, jdk, workspace)?;
            for index in visible {
                let class = &classes.all[index];
                if class.analysed.java_version > module.jdk.as_deref().unwrap_or(jdk).version {
                    risks.entry(index).or_default().add("too new");
                }
                for (member, needed) in
                    class.unit.members.iter().zip(&class.analysed.needed_classes)
                {
                    if !missing.is_empty() && needed.iter().any(|name| missing.contains(name)) {
                        let risk = risks.entry(index).or_default();
                        risk.add(postcard::to_stdvec(&(member.key(), member.body()))?);
                    }
                }
            }
        }
        for (index, risk) in risks {
            let unit = Arc::make_mut(&mut classes.all[index].unit);
            let digest = risk.finish();
            unit.shape.push(UnitProperty { name: "use of missing classes".into(), digest });
            unit.digest = Digest::of_all([unit.digest, digest]);
        }
        Ok(())
    }

    /// The classes that the `visible` ones need and that the module's tests cannot load. A class of
    /// the project cannot be loaded if one of its supertypes cannot.
    fn missing_classes(
        &mut self,
        classes: &Classes,
        visible: &[usize],
        module: &Module,
        jdk: &Jdk,
        workspace: &Workspace,
    ) -> Result<BTreeSet<Name>> {
        let visible = || visible.iter().map(|index| &classes.all[*index]);
        let mut missing: BTreeSet<Name> = BTreeSet::new();
        for class in visible() {
            missing.extend(class.analysed.needed_classes.iter().flatten().cloned());
            missing.extend(class.analysed.supertypes.iter().cloned());
        }
        for class in visible() {
            missing.remove(&*class.internal_name);
        }
        missing.retain(|name| module.class_path.provider(&format!("{name}.class")).is_none());
        let names: Vec<String> = missing.iter().map(|name| name.to_string()).collect();
        self.ask_jdk(&names, jdk, workspace)?;
        missing.retain(|name| self.jdk_units[&**name].is_none());
        let mut has_grown = !missing.is_empty();
        while has_grown {
            has_grown = false;
            for class in visible() {
                if class.analysed.supertypes.iter().any(|name| missing.contains(name)) {
                    has_grown |= missing.insert(class.internal_name.as_str().into());
                }
            }
        }
        Ok(missing)
    }
}
