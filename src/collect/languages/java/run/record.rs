//! Turns what the recorder wrote into a run. The record has one event a line, with
//! tabs between its fields.

use std::sync::Arc;

use super::jvm::RawRun;
use super::probes::InstrumentedClass;
use super::trace::TraceBuilder;
use crate::collect::languages::java::module::Module;
use crate::collect::languages::java::suite_runtime::SuiteRuntime;
use crate::study::{Cases, Outcome, Run};

const MAX_MESSAGE_WIDTH: usize = 500;

/// Reads a record. Its last event says how the test ended. The run has a trace if the classes were
/// instrumented and the test began.
pub fn run_of(
    attempt: &RawRun,
    runtime: &SuiteRuntime<'_>,
    module: &Module,
    instrumented: Option<&[InstrumentedClass<'_>]>,
) -> Run {
    let built = runtime.built;
    let events = events(attempt);
    let mut trace = None;
    if attempt.record.is_some()
        && let Some(instrumented) = instrumented
    {
        let tracer = TraceBuilder::new(runtime, module, instrumented);
        trace = Some(Arc::new(tracer.trace(&events)));
    }
    let duration_ms = u32::try_from(attempt.elapsed.as_millis()).ok();
    let mut run = Run { outcome: Outcome::Crashed, duration_ms, cases: None, message: None, trace };
    match events.last().map(Vec::as_slice) {
        Some(["finished", millis, total, failed, skipped, message]) => {
            let [total, failed, skipped] =
                [total, failed, skipped].map(|count| count.parse().unwrap_or(0));
            run.cases = Some(Cases { total, failed, skipped });
            run.duration_ms = millis.parse().ok();
            run.outcome = match failed {
                0 if skipped == total => Outcome::Skipped,
                0 => Outcome::Passed,
                _ => Outcome::Failed,
            };
            let message =
                crate::secrets::mask(message).replace(&*built.tree.to_string_lossy(), ".");
            run.message =
                (failed > 0).then(|| crate::text::cut_end(&message, MAX_MESSAGE_WIDTH).into());
        }
        _ if attempt.timed_out => run.outcome = Outcome::TimedOut,
        Some(["halted"]) => run.outcome = Outcome::Exited,
        _ => {}
    }
    run
}

/// The fields of each line of a record. A last line without its end was cut short.
pub fn events(attempt: &RawRun) -> Vec<Vec<&str>> {
    let lines = attempt.record.iter().flat_map(|record| record.split_inclusive('\n'));
    lines.filter_map(|line| Some(line.strip_suffix('\n')?.split('\t').collect())).collect()
}
