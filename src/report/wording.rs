//! The words for names, changes and reasons.

use crate::measure::{CodeLocation, EmptySelectionReason};
use crate::select::{Change, ChangeKind, Ignored, MemberName, Reach};
use crate::study::{
    Dependency, DependencyKind, ImportSource, MemberKind, MissKind, MissRecheck, Name, Outcome,
    Project, Revision, RunRef, Suite, UnitId,
};
use crate::text;

/// In a sentence, a longer path gives way to its last part.
const MAX_PATH_LENGTH: usize = 32;

pub const NO_SELECTIONS: &str =
    "Not recorded: the suite's data does not tell what this technique selects.";
const SOURCE_ENDINGS: [&str; 14] =
    ["c", "h", "cc", "cpp", "hpp", "py", "js", "jsx", "ts", "tsx", "rs", "go", "rb", "php"];

/// Whether a unit or a test goes by the path of a file, and not by the name of a class.
pub fn is_file(name: &str) -> bool {
    let own = name.split("::").next().and_then(|it| it.split('@').next()).unwrap_or(name);
    own.contains('/') || own.rsplit_once('.').is_some_and(|it| SOURCE_ENDINGS.contains(&it.1))
}

/// What a project's units and their members are called.
pub struct Nouns {
    pub unit: &'static str,
    pub units: &'static str,
    pub members: &'static str,
}

impl Nouns {
    pub fn of(project: &Project) -> Self {
        if project.language.has_files_as_units() {
            Self { unit: "file", units: "files", members: "functions" }
        } else {
            Self { unit: "class", units: "classes", members: "methods" }
        }
    }
}

/// How far an import's selections can be trusted.
pub fn caveat(suite: &Suite) -> Option<&'static str> {
    Some(match suite.imported_from()? {
        ImportSource::CoveragePy | ImportSource::Lcov => {
            "This rests on imported line coverage, and can miss tests: coverage does not show a constant, macro or data file that a test only reads, a library, code that an earlier test ran for it, or a child process. `rtscope collect` records those."
        }
        ImportSource::Ekstazi => {
            "This rests on Ekstazi's checksums. It charges a static initialiser to the first test only, and by default sees no files."
        }
        ImportSource::Starts => {
            "This rests on STARTS's checksums. It finds dependencies without running the tests, and so misses reflection and files."
        }
        ImportSource::FineRts => {
            "These are the published results of Liu et al. (2023), not measured by rtscope."
        }
        _ => return None,
    })
}

/// A unit of a C program is a source file. A Java class that is named `c` is too rare to tell apart.
pub fn is_c(unit: &str) -> bool {
    unit.ends_with(".c")
}

/// Without packages, wherever they stand: `a.B$run(java.lang.String)#1` is `B$run(String)#1`.
pub fn short_name(name: &str) -> String {
    if let Some((file, rest)) = name.split_once("::") {
        return format!("{}::{rest}", file_name(file));
    }
    if is_file(name) {
        return name.split('@').map(own_name).collect::<Vec<_>>().join("@");
    }
    let (name, place) = name.split_at(name.find('@').unwrap_or(name.len()));
    let mut short = String::new();
    for c in name.chars() {
        if c == '.' {
            short.truncate(short.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len());
        } else {
            short.push(c);
        }
    }
    short + place
}

/// Every Python package has an `__init__.py`, so that keeps its folder.
fn own_name(path: &str) -> &str {
    let package = path.strip_suffix("/__init__.py");
    package.map_or(file_name(path), |folder| &path[folder.len() - file_name(folder).len()..])
}

pub fn date(revision: &Revision) -> Option<String> {
    Some(jiff::Timestamp::from_second(revision.time?).ok()?.strftime("%Y-%m-%d").to_string())
}

pub fn outcome(run: RunRef<'_>) -> String {
    let ending = match (run.outcome, run.cases) {
        (Outcome::Failed, Some(cases)) => {
            format!("failed {} of {}", cases.failed, text::count(cases.total as usize, "case"))
        }
        (Outcome::Passed, Some(cases)) => format!(
            "passed {}",
            text::count(cases.total.saturating_sub(cases.skipped) as usize, "case")
        ),
        (Outcome::Unknown, _) => "ran".into(),
        (Outcome::Exited, _) => "ended its own process".into(),
        (outcome, _) => outcome.name().replace('_', " "),
    };
    run.duration_ms
        .map_or(ending.clone(), |ms| format!("{ending} in {}", text::duration(ms.into())))
}

pub fn recheck(MissRecheck { miss_kind, before, after }: &MissRecheck) -> String {
    let miss_kind = match miss_kind {
        MissKind::Real => "A real miss",
        MissKind::Flaky => "Flaky",
        MissKind::OrderDependent => "Order-dependent",
    };
    format!(
        "{miss_kind}: alone, it failed {} of {} before this commit, and {} of {} after.",
        before.failures,
        text::count(before.runs as usize, "run"),
        after.failures,
        after.runs
    )
}

pub fn member(member: &MemberName) -> String {
    let (unit, name) = (short_name(&member.unit), short_name(&member.name));
    let parameters = short_name(member.signature.split(':').next().unwrap_or_default());
    match member.kind {
        MemberKind::Initialiser if is_file(&member.unit) => format!("the top level of {unit}"),
        _ if is_file(&member.unit) => {
            let name = &member.name;
            format!("{name}() in {}", UnitId::of(&unit).name)
        }
        MemberKind::Constructor => format!("new {unit}{parameters}"),
        MemberKind::Initialiser => format!("{unit}'s static initialiser"),
        MemberKind::Closure => format!("{unit}.{name}"),
        _ => format!("{unit}.{name}{parameters}"),
    }
}

pub fn dependency(dependency: &Dependency) -> String {
    let name = &*dependency.name;
    match dependency.kind {
        kind if kind.is_program() || kind == DependencyKind::TestCode => short_name(name),
        DependencyKind::Library => {
            name.split_once(':').map_or(name, |(_, artifact)| artifact).into()
        }
        DependencyKind::Listing | DependencyKind::CodeFolder => {
            format!("{}/", if name.is_empty() { "." } else { name })
        }
        DependencyKind::Setting if name == "Python" => name.into(),
        DependencyKind::Setting => format!("the {name}"),
        _ if name.is_empty() => ".".into(),
        _ if name.len() > MAX_PATH_LENGTH => file_name(name).into(),
        _ => name.into(),
    }
}

pub fn location(location: &CodeLocation) -> String {
    let Some((kind, name)) = location.member.clone() else {
        return dependency(&location.dependency);
    };
    member(&MemberName {
        unit: location.dependency.name.clone(),
        kind,
        name,
        signature: Name::default(),
    })
}

pub fn full_location(location: &CodeLocation) -> String {
    let name = &location.dependency.name;
    location.member.as_ref().map_or(name.to_string(), |(_, member)| format!("{name}.{member}"))
}

pub fn kind_of(location: &CodeLocation) -> &'static str {
    match location.dependency.kind {
        DependencyKind::Unit if is_file(&location.dependency.name) => {
            if location.member.is_some() {
                "function"
            } else {
                "file"
            }
        }
        _ if location.member.is_some() => "method",
        DependencyKind::Unit => "class",
        DependencyKind::TestCode => "test code",
        DependencyKind::Library => "library",
        DependencyKind::Setting => "setting",
        DependencyKind::Listing | DependencyKind::CodeFolder => "folder",
        DependencyKind::Untracked => "process",
        _ => "resource",
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn ignoring(ignored: &Ignored) -> Option<String> {
    let names: Vec<&str> = ignored.iter().map(|cause| cause.name()).collect();
    (!names.is_empty()).then(|| format!("ignoring {}", names.join(", ")))
}

/// The names as a file's name that is safe on any system.
pub fn file_stem<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "+-".contains(c) { c } else { '_' };
    let names = names.map(|name| name.chars().map(safe).take(MAX_PATH_LENGTH).collect::<String>());
    names.collect::<Vec<_>>().join("-")
}

/// Guilford's words for the strength of a correlation.
pub fn strength(coefficient: f64) -> &'static str {
    match coefficient.abs() {
        ..0.2 => "slight",
        ..0.4 => "low",
        ..0.7 => "moderate",
        ..0.9 => "high",
        _ => "very high",
    }
}

pub fn empty_reason(empty_reason: EmptySelectionReason) -> &'static str {
    match empty_reason {
        EmptySelectionReason::NoCode => "no code changed",
        EmptySelectionReason::SameBehaviour => "no behaviour changed",
        EmptySelectionReason::Unreached => "no test reached it",
        EmptySelectionReason::Unexplained => "no reason recorded",
        EmptySelectionReason::Ignored => "only ignored causes",
    }
}

/// The finest name for what changed.
pub fn subject(change: &Change) -> String {
    change.member.as_ref().map_or_else(|| dependency(&change.subject), member)
}

/// What happened to [`subject`], as a label: "body changed".
pub fn what(change: &Change) -> String {
    match &change.kind {
        ChangeKind::Added => "added".into(),
        ChangeKind::Removed => "removed".into(),
        ChangeKind::FieldOrder => "fields reordered".into(),
        ChangeKind::Reordered => "members reordered".into(),
        _ => aspect(change).map_or("changed".into(), |aspect| format!("{aspect} changed")),
    }
}

fn aspect(change: &Change) -> Option<&str> {
    let is_field = change.member.as_ref().is_some_and(|member| member.kind == MemberKind::Field);
    match &change.kind {
        ChangeKind::Content if change.member.is_some() => Some("body"),
        ChangeKind::Shape(property) => Some(property),
        ChangeKind::Modifiers => Some("modifiers"),
        ChangeKind::Annotations => Some("annotations"),
        ChangeKind::Details if is_field => Some("value or type"),
        ChangeKind::Details => Some("declaration"),
        ChangeKind::FieldOrder | ChangeKind::Reordered => Some("order of members"),
        ChangeKind::Invisible => Some("compile-time data"),
        _ => None,
    }
}

/// "Money.round(int), whose body changed"
fn subject_that_changed(change: &Change) -> String {
    let subject = subject(change);
    match aspect(change) {
        Some(aspect) => format!("{subject}, whose {aspect} changed"),
        None if change.kind == ChangeKind::Content => format!("{subject}, which changed"),
        None => format!("{subject}, which was {}", what(change)),
    }
}

/// Why `file` selects. `versions` is the old and the new label of what changed, if they differ.
pub fn observed(change: &Change, test: &str, versions: Option<(&Name, &Name)>) -> String {
    let name = dependency(&change.subject);
    let changed =
        versions.map_or("changed".into(), |(old, new)| format!("changed from {old} to {new}"));
    let verb = match change.subject.kind {
        DependencyKind::Unit if *change.subject.name == *test => {
            return "its own code changed".into();
        }
        DependencyKind::TestCode => {
            return format!(
                "{name} compiles to other code: a constant changed, or a name means something new"
            );
        }
        DependencyKind::Setting => return format!("{name} {changed}"),
        DependencyKind::Untracked => {
            return format!("starts {name}, which may use anything that changed");
        }
        DependencyKind::Resource | DependencyKind::LibraryResource | DependencyKind::File => {
            "reads"
        }
        DependencyKind::Presence => "checks for",
        DependencyKind::Listing => "lists",
        _ => "uses",
    };
    match change.kind {
        ChangeKind::Added if change.member.is_none() => {
            format!("looked in vain for {name}, which now exists")
        }
        ChangeKind::Removed if change.member.is_none() => format!("{verb} {name}, which is gone"),
        _ => format!("{verb} {name}, which {changed}"),
    }
}

/// Why `method` selects, where that says more than [`observed`].
pub fn reached(change: &Change, reach: &Reach, test: &str) -> Option<String> {
    let (unit, changed) = (dependency(&change.subject), subject_that_changed(change));
    Some(match reach {
        Reach::Ran { member: ran, .. } if Some(ran) == change.member.as_ref() => {
            format!("runs {changed}")
        }
        Reach::Ran { member: ran, .. } => format!("runs {}, an overload of {changed}", member(ran)),
        Reach::Crossed { .. } => format!("runs {changed}"),
        Reach::Displaced { user, compared_with, entry } => {
            let how = if entry.is_some() { "runs" } else { "may rely on" };
            let (user, compared_with, subject) =
                (short_name(user), member(compared_with), subject(change));
            format!("uses {user} and {how} {compared_with}, whose place {subject} may now take")
        }
        Reach::Observed(observed) => match observed.kind {
            DependencyKind::Reflection if *observed.name == *test => {
                format!("the test framework finds {changed}")
            }
            DependencyKind::Reflection => {
                format!("lists the members of {unit}, and so sees {changed}")
            }
            DependencyKind::Lookup => format!("asks by name for {changed}"),
            DependencyKind::Unit if change.member.is_some() => {
                format!("uses {unit}, and so may notice {changed}")
            }
            DependencyKind::Unit => format!("uses {changed}"),
            _ => return None,
        },
    })
}

/// Why `method` leaves out a test that `file` selects for this change.
pub fn spared(change: &Change) -> String {
    let (unit, subject) = (dependency(&change.subject), subject(change));
    match (change.reach.first(), &change.kind) {
        (None, ChangeKind::Reordered) => format!("only the order of members changed in {unit}"),
        (None, _) => format!("nothing that a running test can see changed in {unit}"),
        (Some(Reach::Ran { .. }), _) => format!("never runs {subject}"),
        (Some(Reach::Displaced { compared_with, entry: Some(_), .. }), _) => {
            format!("never runs {}, whose place {subject} may take", member(compared_with))
        }
        (Some(Reach::Displaced { user, .. }), _) => {
            format!("does not use {}, for which {subject} matters", short_name(user))
        }
        (_, ChangeKind::Added) => format!("{subject} is new and overrides nothing"),
        _ => format!("only reflection shows the change to {subject}, and it uses none"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_lose_packages_only() {
        assert_eq!(short_name("a.b.C$run(java.lang.String, int[])#1"), "C$run(String, int[])#1");
        assert_eq!(short_name("a.UtilTest@core.v2/target"), "UtilTest@core.v2/target");
        assert_eq!(short_name("Plain"), "Plain");
        assert_eq!(short_name("src/shop/__init__.py"), "shop/__init__.py");
    }
}
