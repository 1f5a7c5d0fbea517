//! Recognises pytest's reports, and gives their cases the node ids that a collection uses.

use super::xml::{Case, ReportedSuite};

/// pytest alone gives a suite these attributes in this order.
const SUITE_ATTRIBUTES: [&str; 6] = ["name", "errors", "failures", "skipped", "tests", "time"];

/// The suite's name is not enough, as the setting `junit_suite_name` changes it. The name of the
/// element around it tells in newer versions, and the order of its attributes in older ones. Where
/// another tool has rewritten the report, the names of the cases still do.
pub fn wrote(suite: &ReportedSuite) -> bool {
    let has_attributes = suite.attributes.keys().take(SUITE_ATTRIBUTES.len()).eq(SUITE_ATTRIBUTES)
        && suite.attributes.contains_key("hostname");
    // Other tools name a suite after the class of its cases.
    let is_named_after_class = suite.cases.iter().any(|case| {
        case.class.as_ref().is_some_and(|class| suite.name.starts_with(class.as_str()))
    });
    suite.name == "pytest"
        || suite.outer_name == "pytest tests"
        || !is_named_after_class && (has_attributes || suite.cases.iter().any(is_python_test))
}

/// Whether the case is a function `test…` in a file that is named as pytest expects by default.
fn is_python_test(case: &Case) -> bool {
    let Some(class) = &case.class else { return false };
    let function = case.name.split('[').next().unwrap_or_default();
    if !function.starts_with("test") || !function.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return false;
    }
    let (module, _) = split_class(class, case.file.as_deref());
    let file = module.rsplit('/').next().unwrap_or_default();
    case.file.as_ref().is_some_and(|file| file.ends_with(".py"))
        || file.starts_with("test_")
        || (file.ends_with("_test") || file == "tests") && function.starts_with("test_")
}

pub fn node_id(case: &Case) -> String {
    let Some(class) = &case.class else {
        // A file that could not be imported, or that skipped itself, is named as a module.
        let is_module = case.name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        if is_module && (case.failure.is_some() || case.is_skipped) {
            return format!("{}.py", case.name.replace('.', "/"));
        }
        return case.name.clone();
    };
    let (module, classes) = split_class(class, case.file.as_deref());
    let file = format!("{module}.py");
    [&[&*file], &classes[..], &[&*case.name]].concat().join("::")
}

/// Splits `tests.test_box.TestLid` into the path `tests/test_box` and the classes. Without the
/// attribute `file`, classes are told from modules by their capital letters.
fn split_class<'c>(class: &'c str, file: Option<&str>) -> (String, Vec<&'c str>) {
    let parts: Vec<&str> = class.split('.').collect();
    if let Some(module) = file.and_then(|file| file.strip_suffix(".py")) {
        let module_parts: Vec<&str> = module.split(['/', '\\', '.']).collect();
        if let Some(classes) = parts.strip_prefix(&module_parts[..]) {
            return (module.replace('\\', "/"), parts[parts.len() - classes.len()..].to_vec());
        }
    }
    let last_module = parts.iter().rposition(|part| !part.starts_with(char::is_uppercase));
    let (module, classes) = parts.split_at(last_module.unwrap_or(0) + 1);
    (module.join("/"), classes.to_vec())
}

/// A test that fails, and whose fixture then fails too, is listed twice for the one try.
pub fn is_failed_teardown(case: &Case) -> bool {
    case.failure.as_ref().is_some_and(|message| {
        message.starts_with("failed on teardown") || message.starts_with("test teardown failure")
    })
}
