//! A package holds what a rerun needs, and no secret.

use std::fs;

use crate::generators::recorded_randoop;
use crate::history_file::{History, plain_build};
use crate::searching::{assert_absent, files_with};
use crate::support::{Sandbox, assert_says, columns, failed, in_project, rows};

const COLLECT: [&str; 4] = ["collect", "subject", "--config", "c.toml"];

/// Without an argument it prints `value`, and with one the first byte of that file.
pub fn program(value: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>
        int first(char *name) {{ FILE *file = fopen(name, \"r\"); if (!file) exit(3); return fgetc(file); }}
        int value(void) {{ return {value}; }}
        int main(int count, char **words) {{ printf(\"%d\", count > 1 ? first(words[1]) : value()); return 0; }}\n"
    )
}

fn commit_program(sandbox: &Sandbox, folder: &str, value: &str) {
    sandbox.write(&format!("{folder}/main.c"), program(value));
    sandbox.commit("Change the value");
}

/// Returns what the command says.
fn export(sandbox: &Sandbox) -> String {
    failed(&mut sandbox.command(&["export", "--package", "-o", "package"]), 0)
}

/// Moves the package to a sandbox of its own, and removes all that it was made from.
fn moved(sandbox: Sandbox) -> Sandbox {
    let other = Sandbox::new();
    fs::rename(sandbox.path("package"), other.path("package")).unwrap();
    other
}

/// With an empty cache. Returns what it says.
fn rerun(sandbox: &Sandbox, variables: &[(&str, &str)], status: i32) -> String {
    let _ = fs::remove_file(sandbox.path("package/rerun.db"));
    let mut batch = sandbox.command(&["batch", "rerun.toml"]);
    batch.env("RTSCOPE_CACHE", sandbox.path("cache")).envs(variables.iter().copied());
    failed(batch.current_dir(sandbox.path("package")), status)
}

/// The selections of each technique under their commit ids, and the outcomes of the tests.
fn results(sandbox: &Sandbox, study: &str) -> Vec<String> {
    let mut all = columns(&sandbox.table(&["report", "tests", "--study", study]), "test outcome");
    all.extend(
        sandbox.run(&["select", "--study", study, "--format", "csv"]).lines().map(String::from),
    );
    all
}

#[track_caller]
fn assert_reruns_alike(sandbox: Sandbox, variables: &[(&str, &str)]) -> Sandbox {
    let original = results(&sandbox, "rtscope.db");
    let other = moved(sandbox);
    let said = rerun(&other, variables, 0);
    assert!(!said.contains("warning"), "{said}");
    assert_eq!(results(&other, "package/study.db"), original);
    assert_eq!(results(&other, "package/rerun.db"), original);
    other
}

#[test]
#[ignore = "needs gcc or clang"]
fn the_values_of_settings_become_placeholders_and_logs_stay_out() {
    let sandbox = Sandbox::new();
    sandbox.write("subject/tests.txt", "main.c\nabsent\n");
    sandbox.write("subject/check.sh", "echo \"given $1\"; cat /dev/null; ! grep -q BROKEN main.c || { echo printed$((6*7))by; exit 1; }");
    let complains = "1; }\n__attribute__((destructor)) void end(void) { fprintf(stderr, \"said%dby %s\", 42, getenv(\"COLOUR\"))";
    for value in ["1", "BROKEN", complains] {
        commit_program(&sandbox, "subject", value);
    }
    let secrets = ["hunter2flag", "swordfish", "c0mmand-word", "pr0perty", "m4ven", "jvm0ption"];
    sandbox.write(
        "c.toml",
        r#"maven.args = ["-Pfast", "-Da=m4ven"]
        [c]
        tests = "tests.txt"
        flags = ["-std=gnu99", "-DNDEBUG", '-DGREETING="hunter2flag"']
        prepare = "sh check.sh c0mmand-word"
        [tests]
        jvm_args = ["-Xmx2g", "-Db=jvm0ption"]
        system_properties.c = "pr0perty"
        environment = { TZ = "UTC", COLOUR = "swordfish" }"#,
    );
    let said = failed(&mut sandbox.command(&COLLECT), 0);
    assert!(!said.contains("c0mmand-word"), "{said}");

    // The study keeps what was printed, but for the values of the settings.
    let (study, printed) = (sandbox.path("rtscope.db"), ["printed42by", "said42by"]);
    assert!(printed.iter().all(|text| !files_with(&study, text).is_empty()));
    assert_absent(&study, &secrets);
    sandbox.run(&["export", "--no-source", "-o", "bare.db"]);
    let said = export(&sandbox);
    let provenance = |study: &str| -> String {
        let connection = rusqlite::Connection::open(sandbox.path(study)).unwrap();
        connection.query_row("SELECT provenance FROM suites", [], |row| row.get(0)).unwrap()
    };
    assert!(!provenance("rtscope.db").contains("c.flags:…"));
    for study in ["bare.db", "package/study.db"] {
        assert_says(&provenance(study), "c.flags:… ");
        assert_eq!(results(&sandbox, study), results(&sandbox, "rtscope.db"));
    }
    for output in ["bare.db", "package"] {
        assert_absent(&sandbox.path(output), &[&secrets[..], &printed].concat());
        assert_absent(&sandbox.path(output), &[&sandbox.path("").display().to_string()]);
    }
    for line in ["  study.db", "  projects/subject/settings.toml", "${RTSCOPE_SUBJECT_COLOUR}"] {
        assert_says(&said, line);
    }
    let read = |name: &str| fs::read_to_string(sandbox.path("package").join(name)).unwrap();
    assert_says(&read("README.md"), "| `RTSCOPE_SUBJECT_GREETING` | -DGREETING in c.flags |");
    for kept in ["-Pfast", "-std=gnu99", "-DNDEBUG", "-Xmx2g", "TZ = \"UTC\""] {
        assert_says(&read("projects/subject/settings.toml"), kept);
    }

    let names = ["GREETING", "COLOUR", "C_PREPARE", "C", "A", "B"]
        .map(|it| format!("RTSCOPE_SUBJECT_{it}"));
    let variables: Vec<_> = names.iter().map(String::as_str).zip(secrets).collect();
    let other = assert_reruns_alike(sandbox, &variables);
    let used =
        fs::read_to_string(other.path("package/study-tests/subject/_collected.toml")).unwrap();
    assert_says(&used, "sh check.sh c0mmand-word");
    assert_says(&used, "-DGREETING=\"hunter2flag\"");
    assert_says(&rerun(&other, &[], 0), "RTSCOPE_SUBJECT_COLOUR is not set");
}

#[test]
#[ignore = "needs gcc or clang"]
fn a_repository_holds_the_listed_commits_and_nothing_around_them() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "c = { tests = 'tests.txt', prepare = 'git describe' }");
    sandbox.write("subject/tests.txt", "main.c\n< /dev/null\n");
    sandbox.write("subject/old.txt", "before-the-window");
    commit_program(&sandbox, "subject", "1");
    sandbox.git(&["tag", "--annotate", "v1.0", "--message", "tag-message"]);
    sandbox.git(&["rm", "--quiet", "old.txt"]);
    sandbox.write("subject/.env", "TOKEN=in-the-window");
    commit_program(&sandbox, "subject", "2");
    sandbox.write("subject/slip.txt", "between-the-commits");
    sandbox.commit("A slip");
    sandbox.git(&["rm", "--quiet", "slip.txt", ".env"]);
    sandbox.write("subject/main.c", program("3"));
    sandbox.commit("Mend it\n\nmessage-body");
    sandbox.git(&["tag", "private-tag"]);
    sandbox.git(&["config", "remote.origin.url", "https://me:config-password@example.invalid/a"]);
    let ids = sandbox.git(&["rev-parse", "HEAD~2", "HEAD"]);
    sandbox.write("list", &ids);
    sandbox.write("subject/later.txt", "after-the-window");
    sandbox.commit("Later");
    sandbox.run(&[&COLLECT[..], &["--revisions", "list"]].concat());

    assert_says(&export(&sandbox), "leaves out .env");
    let planted = "before-the-window tag-message in-the-window between-the-commits message-body \
        private-tag config-password after-the-window demo@example.invalid";
    let planted: Vec<&str> = planted.split(' ').collect();
    assert!(planted.iter().all(|text| !files_with(&sandbox.path("subject"), text).is_empty()));
    assert_absent(&sandbox.path("package"), &planted);

    let other = assert_reruns_alike(sandbox, &[]);
    let git = |arguments: &[&str]| {
        other.git(&[&["-C", "../package/projects/subject/repository"], arguments].concat())
    };
    git(&["fsck", "--strict"]);
    assert_says(&git(&["show", &format!("{}:main.c", ids.lines().next().unwrap())]), "return 2;");
}

#[test]
#[ignore = "needs gcc or clang"]
fn of_the_rest_of_a_repository_only_what_the_project_uses_goes_along() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.toml",
        "c = { tests = 'tests.txt', flags = ['-I../shared'], link_flags = ['../extra/more.c'] }",
    );
    sandbox.write(
        "subject/app/tests.txt",
        "../data/used\n< /dev/null\n../data/absent\nmain.c spawn\n",
    );
    sandbox.write("subject/shared/value.h", "#include \"inner/deep.h\"\n");
    sandbox.write("subject/extra/more.c", "int more;\n");
    let main = program("VALUE").replace("printf(", "if (count > 2) system(\"true\"); printf(");
    sandbox.write("subject/app/main.c", format!("#include <value.h>\n{main}"));
    for name in ["payroll/rates", "shared/unused.txt", "data/unused", "top.txt"] {
        sandbox.write(&format!("subject/{name}"), "not-for-others");
    }
    sandbox.write("subject/data/used", "a");
    for (name, text, subject) in [
        ("shared/inner/deep.h", "#define VALUE 1\n", "Begin"),
        ("shared/inner/deep.h", "#define VALUE 2\n", "Change the header"),
        ("payroll/rates", "also-not-for-others", "Raise the payroll"),
        ("data/used", "b", "Change the data"),
    ] {
        sandbox.write(&format!("subject/{name}"), text);
        sandbox.commit(subject);
    }
    sandbox.run(&["collect", "subject/app", "--config", "c.toml"]);
    // The test that starts a process is selected by any change.
    assert_eq!(Vec::from_iter(sandbox.selected(3, "file", &[])), ["4"]);

    sandbox.run(&["export", "--package", "--no-source", "-o", "bare"]);
    // The whole clone is not the project's folder, and must not be taken for it.
    sandbox.run(&["export", "--package", "--repo", "subject", "-o", "by-clone"]);
    assert_says(
        &export(&sandbox),
        "only app, data/used, extra/more.c, shared/inner/deep.h and shared/value.h",
    );
    for package in ["package", "bare", "by-clone"] {
        assert_absent(&sandbox.path(package), &["not-for-others", "payroll", "unused", "top.txt"]);
    }
    let recipe = sandbox.path("rtscope-tests/app/_collected.toml");
    fs::write(
        &recipe,
        format!("package_also = ['top.txt']\n{}", fs::read_to_string(&recipe).unwrap()),
    )
    .unwrap();
    sandbox.run(&["export", "--package", "-o", "more"]);
    assert!(sandbox.path("more/projects/app/repository/top.txt").is_file());
    assert_reruns_alike(sandbox, &[]);
}

/// The folder of the settings, with the inputs and much else.
fn workplace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("c.toml", "c = { tests = 'list', inputs = '.' }\ntests.environment.A = 'swordfish'");
    sandbox.write("list", "one\n'in/two words'\n< three\n");
    for name in ["one", "in/two words", "three", "fixed.txt"] {
        sandbox.write(name, "x");
    }
    for name in ["notes.txt", "in/unused", ".env"] {
        sandbox.write(name, "not-for-others");
    }
    sandbox
}

#[test]
#[ignore = "needs gcc or clang"]
fn the_inputs_are_picked_from_the_folder_of_the_settings() {
    let sandbox = workplace();
    commit_program(&sandbox, "subject", "1");
    commit_program(&sandbox, "subject", "first(\"fixed.txt\")");
    sandbox.run(&COLLECT);
    sandbox.run(&["export", "--package", "-o", "earlier"]);
    export(&sandbox);
    assert_absent(
        &sandbox.path("package"),
        &["not-for-others", "swordfish", "rtscope.db", "earlier"],
    );
    assert!(results(&sandbox, "rtscope.db").iter().all(|line| !line.contains("failed")));
    assert_reruns_alike(sandbox, &[("RTSCOPE_SUBJECT_A", "other")]);
}

#[test]
#[ignore = "needs gcc or clang"]
fn versions_go_along_without_what_lies_around_them() {
    let sandbox = workplace();
    sandbox.write("base/main.c", program("first(\"fixed.txt\")"));
    sandbox.write("base/.env", "not-for-others");
    sandbox.write("versions/v1/main.c", program("2"));
    sandbox.write("versions/notes.txt", "not-for-others");
    sandbox.run(&["collect", "base", "--versions", "versions", "--config", "c.toml", "--verify"]);
    sandbox.write("versions/v2/main.c", "not-for-others");
    export(&sandbox);
    assert_absent(&sandbox.path("package"), &["not-for-others", "swordfish"]);
    assert_reruns_alike(sandbox, &[("RTSCOPE_BASE_A", "other")]);
}

#[test]
#[ignore = "needs gcc or clang"]
fn inputs_that_git_does_not_track_go_along_and_committed_settings_do_not() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "subject/c.toml",
        "c = { tests = 'list', inputs = 'in' }\ntests.environment.A = 'swordfish'",
    );
    sandbox.write("subject/.gitignore", "in\n");
    sandbox.write("subject/list", "one\n");
    sandbox.write("subject/in/one", "x");
    commit_program(&sandbox, "subject", "1");
    sandbox.run(&["collect", "subject", "--config", "subject/c.toml"]);
    export(&sandbox);
    assert_absent(&sandbox.path("package"), &["swordfish"]);
    assert_reruns_alike(sandbox, &[("RTSCOPE_SUBJECT_A", "other")]);
}

#[test]
#[ignore = "needs gcc or clang"]
fn a_value_for_which_no_other_would_do_must_be_given() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "c = { tests = 'list', flags = ['-DCODE=4711'] }");
    sandbox.write("subject/list", "< /dev/null\n");
    commit_program(&sandbox, "subject", "CODE");
    sandbox.run(&COLLECT);
    export(&sandbox);
    let other = assert_reruns_alike(sandbox, &[("RTSCOPE_SUBJECT_CODE", "4711")]);
    assert_says(&rerun(&other, &[], 1), "RTSCOPE_SUBJECT_CODE (for -DCODE in c.flags)");
    assert!(!other.path("package/rerun.db").exists());
}

#[test]
#[ignore = "needs git, Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn releases_reuse_their_generated_tests_without_the_values_of_their_options() {
    let sandbox = Sandbox::new();
    History::commit_into(&sandbox, "releases");
    let first = sandbox.git(&["log", "--reverse", "--format=%H"]);
    sandbox.git(&["tag", "first", first.lines().next().unwrap()]);
    sandbox.git(&["tag", "last"]);
    let options = fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    sandbox.write("given/options.txt", [&b"--maxsize\n--api-key\n--a\n"[..], &options].concat());
    sandbox.write("given/output.txt", "");
    for (name, call) in [("Total", "total"), ("Legacy", "legacy")] {
        let test = format!("@org.junit.Test public void test() {{ new shop.Cart().{call}(); }}");
        sandbox.write(
            &format!("given/shop.Cart/{name}.java"),
            format!("public class {name} {{ {test} }}"),
        );
    }
    let randoop = recorded_randoop(&sandbox, sandbox.path("given"));
    let collect = plain_build(&sandbox);
    let settings = fs::read_to_string(sandbox.path(collect[3])).unwrap();
    let suite = "[suites.rgt]\nclasses = ['shop.Cart']\noptions = ['--maxsize=50', '--api-key=hunter2', '--a=swordfish']";
    sandbox.write(collect[3], format!("{settings}\n{suite}"));
    sandbox.run(
        &[&collect[..], &["--randoop", &randoop, "--reruns", "1", "--tags", "first,last"]].concat(),
    );
    assert_absent(&sandbox.path("rtscope-tests/subject-releases/rgt"), &["hunter2"]);
    export(&sandbox);
    assert_absent(&sandbox.path("package"), &["hunter2", "swordfish"]);

    let fragile =
        sandbox.run(&["report", "fragile-tests", "--format", "csv", "--study", "package/study.db"]);
    assert_says(&fragile, "Cart_Legacy");
    let other = moved(sandbox);
    // The project has no folder `libsrc`, so that word of the command is not known to be harmless.
    rerun(&other, &[("RTSCOPE_SUBJECT_RELEASES_BUILD_COMMAND", "libsrc/$library")], 0);
    let rerun = other.table(&["report", "fragile-tests", "--study", "package/rerun.db"]);
    assert_eq!(columns(&rerun, "test since change"), columns(&rows(&fragile), "test since change"));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_module_takes_its_parent_along_and_a_suite_loses_its_keys() {
    let sandbox = Sandbox::new();
    crate::demo::commit_demo(&sandbox, 2);
    fs::rename(sandbox.path("subject"), sandbox.path("shop")).unwrap();
    fs::remove_dir_all(sandbox.path("shop/.git")).unwrap();
    fs::create_dir(sandbox.path("subject")).unwrap();
    fs::rename(sandbox.path("shop"), sandbox.path("subject/shop")).unwrap();
    let parent = "<groupId>a</groupId><artifactId>above</artifactId><version>1</version>";
    let model = "<modelVersion>4.0.0</modelVersion>";
    sandbox.write(
        "subject/pom.xml",
        format!("<project>{model}{parent}<packaging>pom</packaging></project>"),
    );
    let pom = fs::read_to_string(sandbox.path("subject/shop/pom.xml")).unwrap();
    sandbox.write(
        "subject/shop/pom.xml",
        pom.replace(model, &format!("{model}<parent>{parent}</parent>")),
    );
    sandbox.write("subject/payroll/rates", "not-for-others");
    sandbox.commit("Begin");
    sandbox.write(
        "given/GivenTest.java",
        "public class GivenTest { @org.junit.Test public void passes() {} }",
    );
    sandbox.write("given/.env", "not-for-others");
    sandbox.write(
        "own.toml",
        "maven.args = ['-Dlogin=hunter2']
        suites.given = { folder = 'given', written_at = 'main', provenance = { model = 'some-model', api_key = 'swordfish' } }",
    );
    sandbox.run(&["collect", "subject/shop", "--config", "own.toml"]);
    export(&sandbox);
    assert_absent(&sandbox.path("package"), &["not-for-others", "hunter2", "swordfish"]);
    assert_eq!(
        files_with(&sandbox.path("package"), "some-model"),
        ["projects/shop/settings.toml", "study.db"]
    );
    assert_reruns_alike(sandbox, &[("RTSCOPE_SHOP_LOGIN", "other")]);
}

#[test]
#[ignore = "needs Python"]
fn private_keys_stay_out_and_a_secret_in_the_name_of_a_test_is_masked() {
    let sandbox = Sandbox::new();
    let test = "import os, pytest\n\
        @pytest.mark.parametrize('url', [os.environ['DB_URL']])\ndef test_url(url): pass\n";
    sandbox.write("subject/test_a.py", test);
    sandbox.write("subject/server.pem", "-----BEGIN PRIVATE KEY-----\nkey-in-pem\n");
    sandbox.write("subject/credentials", "[default]\naws_secret_access_key=key-of-aws\n");
    sandbox.write("subject/prod.env", "TOKEN=key-in-env\n");
    sandbox.commit("Start");
    sandbox.write("c.toml", "[python]\n[tests]\nenvironment.DB_URL = 'db://u:swordfish@db/x'");
    sandbox.run(&COLLECT);
    assert_says(&export(&sandbox), "is now test_a.py::test_url[…] (1)");
    assert_absent(
        &sandbox.path("package"),
        &["swordfish", "key-in-pem", "key-of-aws", "key-in-env"],
    );
    let tests = sandbox.table(&["report", "tests", "--study", "package/study.db"]);
    assert_eq!(columns(&tests, "outcome"), ["passed"]);
}
