//! EvoSuite's runtime, patched so that a test can also run without its scaffolding's work.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::collect::languages::java::bytecode::{BytecodeGraph, ClassFile, Insertion, insert, op};
use crate::collect::languages::java::class_path::ClassPath;
use crate::study::{Cause, DependencyKind, Observation, Trace};

const HOOKS: &str = "java/rtscope/EvoSuite";
const STATE_SUPPORT: &str = "org/evosuite/runtime/classhandling/ClassStateSupport";
const LOADER: &str = "org/evosuite/runtime/instrumentation/EvoClassLoader";
const LOAD: &str = "(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Class;";
const OPEN: &str = "(Ljava/lang/Object;Ljava/lang/String;)Ljava/io/InputStream;";
const INSTRUMENT: &str =
    "(Ljava/lang/Object;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Object;Z)[B";

/// The patched class files of EvoSuite's runtime, by name.
pub fn hooked_classes(class_path: &ClassPath) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let (_, jar) = class_path
        .jars()
        .find(|(_, jar)| jar.is_evosuite())
        .context("EvoSuite's runtime is missing")?;
    let read = |name: &str| ClassFile::parse(&jar.extract(&format!("{name}.class"))?);
    let mut loader = read(LOADER)?;
    loader.redirect_calls(|called| match &*called.name {
        "transformBytes" if called.descriptor.ends_with("/ClassReader;Z)[B") => {
            Some((HOOKS, "instrument", INSTRUMENT))
        }
        "loadClass" => Some((HOOKS, "load", LOAD)),
        "getResourceAsStream" => Some((HOOKS, "open", OPEN)),
        _ => None,
    })?;
    Ok(vec![
        (LOADER, loader.to_bytes()),
        (STATE_SUPPORT, filter_class_lists(read(STATE_SUPPORT)?)?),
    ])
}

/// Passes the lists of classes to initialise and to reset through `EvoSuite.scaffolded`.
fn filter_class_lists(mut class: ClassFile) -> Result<Vec<u8>> {
    let pool = &mut class.pool;
    let filter = pool.add_member(HOOKS, "scaffolded", "([Ljava/lang/String;)[Ljava/lang/String;");
    let [high, low] = filter.context("its constant pool is full")?.to_be_bytes();
    for method in &mut class.methods {
        let list = match (&*pool.text(method.name)?, &*pool.text(method.descriptor)?) {
            ("initializeClasses", "(Ljava/lang/ClassLoader;[Ljava/lang/String;)Z") => 1,
            ("resetClasses", "([Ljava/lang/String;)V") => 0,
            _ => continue,
        };
        let code = method.code(pool)?.context("it has no code")?;
        let call = [op::ALOAD, list, op::INVOKESTATIC, high, low, op::ASTORE, list];
        let patched = insert(&BytecodeGraph::new(&code)?, pool, Insertion::AtEntry(&call));
        method.set_code(pool, &patched.context("a method is too long")?);
    }
    Ok(class.to_bytes())
}

/// The trace `whole`, in which each observation that the test did not make when it ran without its
/// scaffolding's work (`bare`) has the cause `scaffolding`.
pub fn attribute(whole: &Trace, bare: &Trace) -> Trace {
    let used = bare.observations().iter().filter(|observation| observation.cause != Cause::Loaded);
    let own: HashSet<_> = used.map(|observation| &observation.dependency).collect();
    let attributed = whole.observations().iter().map(|observation| {
        let is_scaffolding = match observation.dependency.kind {
            DependencyKind::TestCode => observation.dependency.name.ends_with("_scaffolding"),
            _ => observation.cause != Cause::Loaded && !own.contains(&observation.dependency),
        };
        if is_scaffolding {
            Arc::new(Observation { cause: Cause::Scaffolding, ..Observation::clone(observation) })
        } else {
            observation.clone()
        }
    });
    Trace::new(attributed.collect())
}
