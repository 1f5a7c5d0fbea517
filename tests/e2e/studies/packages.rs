//! A package holds what a rerun needs, and no secret.

use std::fs;

use crate::support::c::program;
use crate::support::demo::commit_demo;
use crate::support::history_file::History;
use crate::support::java::{plain_build, recorded_randoop};
use crate::support::secrets::{assert_absent, files_with};
use crate::support::{ScratchFolder, assert_says, columns, in_project, joined, rows, stderr_of};

const COLLECT: [&str; 4] = ["collect", "subject", "--config", "c.toml"];

fn commit_program(scratch: &ScratchFolder, folder: &str, value: &str) {
    scratch.write(&format!("{folder}/main.c"), program(value));
    scratch.commit("Change the value");
}

/// Exports the study to the folder `package`, and returns the messages of that command.
fn export(scratch: &ScratchFolder) -> String {
    scratch.messages(&["export", "--package", "-o", "package"])
}

/// Moves the package to a scratch folder of its own, and removes all that it was made from.
fn moved(scratch: ScratchFolder) -> ScratchFolder {
    let other = ScratchFolder::new();
    fs::rename(scratch.path("package"), other.path("package")).unwrap();
    other
}

/// Collects the package's study again, with an empty cache, and returns the messages of that
/// command.
fn rerun(scratch: &ScratchFolder, variables: &[(&str, &str)], status: i32) -> String {
    let _ = fs::remove_file(scratch.path("package/rerun.db"));
    let mut batch = scratch.command(&["batch", "rerun.toml"]);
    batch.env("RTSCOPE_CACHE", scratch.path("cache")).envs(variables.iter().copied());
    stderr_of(batch.current_dir(scratch.path("package")), status)
}

/// The selections of each technique under their commit ids, and the outcomes of the tests.
fn results(scratch: &ScratchFolder, study: &str) -> Vec<String> {
    let mut all = columns(&scratch.table(&["report", "tests", "--study", study]), "test outcome");
    all.extend(
        scratch.run(&["select", "--study", study, "--format", "csv"]).lines().map(String::from),
    );
    all
}

/// Checks that both the package's study and its rerun give the original results. Returns the folder
/// to which the package has moved.
#[track_caller]
fn assert_reruns_alike(scratch: ScratchFolder, variables: &[(&str, &str)]) -> ScratchFolder {
    let original = results(&scratch, "rtscope.db");
    let other = moved(scratch);
    let said = rerun(&other, variables, 0);
    assert!(!said.contains("warning"), "{said}");
    assert_eq!(results(&other, "package/study.db"), original);
    assert_eq!(results(&other, "package/rerun.db"), original);
    other
}

#[test]
fn the_values_of_settings_become_placeholders_and_logs_stay_out() {
    let scratch = ScratchFolder::new();
    scratch.write("subject/tests.txt", "main.c\nabsent\n");
    scratch.write("subject/check.sh", "echo \"given $1\"; cat /dev/null; ! grep -q BROKEN main.c || { echo printed$((6*7))by; exit 1; }");
    let complains = "1; }\n__attribute__((destructor)) void end(void) { fprintf(stderr, \"said%dby %s\", 42, getenv(\"COLOUR\"))";
    for value in ["1", "BROKEN", complains] {
        commit_program(&scratch, "subject", value);
    }
    let secrets = ["hunter2flag", "swordfish", "c0mmand-word", "pr0perty", "m4ven", "jvm0ption"];
    scratch.write(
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
    let said = scratch.messages(&COLLECT);
    assert!(!said.contains("c0mmand-word"), "{said}");

    // The study keeps what was printed, except for the values of the settings.
    let study = scratch.path("rtscope.db");
    let printed = ["printed42by", "said42by"];
    assert!(printed.iter().all(|text| !files_with(&study, text).is_empty()));
    assert_absent(&study, &secrets);
    scratch.run(&["export", "--no-source", "-o", "bare.db"]);
    let said = export(&scratch);
    let provenance = |study: &str| -> String {
        let connection = rusqlite::Connection::open(scratch.path(study)).unwrap();
        connection.query_row("SELECT provenance FROM suites", [], |row| row.get(0)).unwrap()
    };
    assert!(!provenance("rtscope.db").contains("c.flags:…"));
    for study in ["bare.db", "package/study.db"] {
        assert_says(&provenance(study), "c.flags:… ");
        assert_eq!(results(&scratch, study), results(&scratch, "rtscope.db"));
    }
    for output in ["bare.db", "package"] {
        assert_absent(&scratch.path(output), &joined(&secrets, &printed));
        assert_absent(&scratch.path(output), &[&scratch.path("").display().to_string()]);
    }
    for line in ["  study.db", "  projects/subject/settings.toml", "${RTSCOPE_SUBJECT_COLOUR}"] {
        assert_says(&said, line);
    }
    let read = |name: &str| fs::read_to_string(scratch.path("package").join(name)).unwrap();
    assert_says(&read("README.md"), "| `RTSCOPE_SUBJECT_GREETING` | -DGREETING in c.flags |");
    for kept in ["-Pfast", "-std=gnu99", "-DNDEBUG", "-Xmx2g", "TZ = \"UTC\""] {
        assert_says(&read("projects/subject/settings.toml"), kept);
    }

    let names = ["GREETING", "COLOUR", "C_PREPARE", "C", "A", "B"]
        .map(|name| format!("RTSCOPE_SUBJECT_{name}"));
    let variables: Vec<_> = names.iter().map(String::as_str).zip(secrets).collect();
    let other = assert_reruns_alike(scratch, &variables);
    let used = other.read("package/study-tests/subject/_collected.toml");
    assert_says(&used, "sh check.sh c0mmand-word");
    assert_says(&used, "-DGREETING=\"hunter2flag\"");
    assert_says(&rerun(&other, &[], 0), "RTSCOPE_SUBJECT_COLOUR is not set");
}

#[test]
fn a_repository_holds_the_listed_commits_and_nothing_around_them() {
    let scratch = ScratchFolder::new();
    scratch.write("c.toml", "c = { tests = 'tests.txt', prepare = 'git describe' }");
    scratch.write("subject/tests.txt", "main.c\n< /dev/null\n");
    scratch.write("subject/old.txt", "before-the-window");
    commit_program(&scratch, "subject", "1");
    scratch.git(&["tag", "--annotate", "v1.0", "--message", "tag-message"]);
    scratch.git(&["rm", "--quiet", "old.txt"]);
    scratch.write("subject/.env", "TOKEN=in-the-window");
    commit_program(&scratch, "subject", "2");
    scratch.write("subject/slip.txt", "between-the-commits");
    scratch.commit("A slip");
    scratch.git(&["rm", "--quiet", "slip.txt", ".env"]);
    scratch.write("subject/main.c", program("3"));
    scratch.commit("Mend it\n\nmessage-body");
    scratch.git(&["tag", "private-tag"]);
    scratch.git(&["config", "remote.origin.url", "https://me:config-password@example.invalid/a"]);
    let ids = scratch.git(&["rev-parse", "HEAD~2", "HEAD"]);
    scratch.write("list", &ids);
    scratch.write("subject/later.txt", "after-the-window");
    scratch.commit("Later");
    scratch.run(&joined(&COLLECT, &["--revisions", "list"]));

    assert_says(&export(&scratch), "leaves out .env");
    let planted = "before-the-window tag-message in-the-window between-the-commits message-body \
        private-tag config-password after-the-window demo@example.invalid";
    let planted: Vec<&str> = planted.split(' ').collect();
    assert!(planted.iter().all(|text| !files_with(&scratch.path("subject"), text).is_empty()));
    assert_absent(&scratch.path("package"), &planted);

    let other = assert_reruns_alike(scratch, &[]);
    let git = |arguments: &[&str]| {
        other.git(&joined(&["-C", "../package/projects/subject/repository"], arguments))
    };
    git(&["fsck", "--strict"]);
    assert_says(&git(&["show", &format!("{}:main.c", ids.lines().next().unwrap())]), "return 2;");
}

#[test]
fn of_the_rest_of_a_repository_only_what_the_project_uses_goes_along() {
    let scratch = ScratchFolder::new();
    scratch.write(
        "c.toml",
        "c = { tests = 'tests.txt', flags = ['-I../common'], link_flags = ['../extra/more.c'] }",
    );
    scratch.write(
        "subject/app/tests.txt",
        "../data/used\n< /dev/null\n../data/absent\nmain.c spawn\n",
    );
    scratch.write("subject/common/value.h", "#include \"inner/deep.h\"\n");
    scratch.write("subject/extra/more.c", "int more;\n");
    let main = program("VALUE").replace("printf(", "if (count > 2) system(\"true\"); printf(");
    scratch.write("subject/app/main.c", format!("#include <value.h>\n{main}"));
    for name in ["payroll/rates", "common/unused.txt", "data/unused", "top.txt"] {
        scratch.write(&format!("subject/{name}"), "not-for-others");
    }
    scratch.write("subject/data/used", "a");
    for (name, text, subject) in [
        ("common/inner/deep.h", "#define VALUE 1\n", "Begin"),
        ("common/inner/deep.h", "#define VALUE 2\n", "Change the header"),
        ("payroll/rates", "also-not-for-others", "Raise the payroll"),
        ("data/used", "b", "Change the data"),
    ] {
        scratch.write(&format!("subject/{name}"), text);
        scratch.commit(subject);
    }
    scratch.run(&["collect", "subject/app", "--config", "c.toml"]);
    // The test that starts a process is selected by any change.
    assert_eq!(Vec::from_iter(scratch.selected(3, "file", &[])), ["4"]);

    scratch.run(&["export", "--package", "--no-source", "-o", "bare"]);
    // The whole clone is not the project's folder, and must not be taken for it.
    scratch.run(&["export", "--package", "--repo", "subject", "-o", "by-clone"]);
    assert_says(
        &export(&scratch),
        "only app, common/inner/deep.h, common/value.h, data/used and extra/more.c",
    );
    for package in ["package", "bare", "by-clone"] {
        assert_absent(&scratch.path(package), &["not-for-others", "payroll", "unused", "top.txt"]);
    }
    let settings = "rtscope-tests/app/_collected.toml";
    scratch.write(settings, format!("package_also = ['top.txt']\n{}", scratch.read(settings)));
    scratch.run(&["export", "--package", "-o", "more"]);
    assert!(scratch.path("more/projects/app/repository/top.txt").is_file());
    assert_reruns_alike(scratch, &[]);
}

/// A folder with the settings, the inputs of the tests, and files that must stay out of a package.
fn workplace() -> ScratchFolder {
    let scratch = ScratchFolder::new();
    scratch
        .write("c.toml", "c = { tests = 'list', inputs = '.' }\ntests.environment.A = 'swordfish'");
    scratch.write("list", "one\n'in/two words'\n< three\n");
    for name in ["one", "in/two words", "three", "fixed.txt"] {
        scratch.write(name, "x");
    }
    for name in ["notes.txt", "in/unused", ".env"] {
        scratch.write(name, "not-for-others");
    }
    scratch
}

#[test]
fn the_inputs_are_picked_from_the_folder_of_the_settings() {
    let scratch = workplace();
    commit_program(&scratch, "subject", "1");
    commit_program(&scratch, "subject", "first(\"fixed.txt\")");
    scratch.run(&COLLECT);
    scratch.run(&["export", "--package", "-o", "earlier"]);
    export(&scratch);
    assert_absent(
        &scratch.path("package"),
        &["not-for-others", "swordfish", "rtscope.db", "earlier"],
    );
    assert!(results(&scratch, "rtscope.db").iter().all(|line| !line.contains("failed")));
    assert_reruns_alike(scratch, &[("RTSCOPE_SUBJECT_A", "other")]);
}

#[test]
fn versions_go_along_without_what_lies_around_them() {
    let scratch = workplace();
    scratch.write("base/main.c", program("first(\"fixed.txt\")"));
    scratch.write("base/.env", "not-for-others");
    scratch.write("versions/v1/main.c", program("2"));
    scratch.write("versions/notes.txt", "not-for-others");
    scratch.run(&["collect", "base", "--versions", "versions", "--config", "c.toml", "--verify"]);
    scratch.write("versions/v2/main.c", "not-for-others");
    export(&scratch);
    assert_absent(&scratch.path("package"), &["not-for-others", "swordfish"]);
    assert_reruns_alike(scratch, &[("RTSCOPE_BASE_A", "other")]);
}

#[test]
fn inputs_that_git_does_not_track_go_along_and_committed_settings_do_not() {
    let scratch = ScratchFolder::new();
    scratch.write(
        "subject/c.toml",
        "c = { tests = 'list', inputs = 'in' }\ntests.environment.A = 'swordfish'",
    );
    scratch.write("subject/.gitignore", "in\n");
    scratch.write("subject/list", "one\n");
    scratch.write("subject/in/one", "x");
    commit_program(&scratch, "subject", "1");
    scratch.run(&["collect", "subject", "--config", "subject/c.toml"]);
    export(&scratch);
    assert_absent(&scratch.path("package"), &["swordfish"]);
    assert_reruns_alike(scratch, &[("RTSCOPE_SUBJECT_A", "other")]);
}

#[test]
fn a_value_for_which_no_other_would_do_must_be_given() {
    let scratch = ScratchFolder::new();
    scratch.write("c.toml", "c = { tests = 'list', flags = ['-DCODE=4711'] }");
    scratch.write("subject/list", "< /dev/null\n");
    commit_program(&scratch, "subject", "CODE");
    scratch.run(&COLLECT);
    export(&scratch);
    let other = assert_reruns_alike(scratch, &[("RTSCOPE_SUBJECT_CODE", "4711")]);
    assert_says(&rerun(&other, &[], 1), "RTSCOPE_SUBJECT_CODE (for -DCODE in c.flags)");
    assert!(!other.path("package/rerun.db").exists());
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn releases_reuse_their_generated_tests_without_the_values_of_their_options() {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "releases");
    let first = scratch.git(&["log", "--reverse", "--format=%H"]);
    scratch.git(&["tag", "first", first.lines().next().unwrap()]);
    scratch.git(&["tag", "last"]);
    let options = fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    scratch.write("given/options.txt", [&b"--maxsize\n--api-key\n--a\n"[..], &options].concat());
    scratch.write("given/output.txt", "");
    for (name, call) in [("Total", "total"), ("Legacy", "legacy")] {
        let test = format!("@org.junit.Test public void test() {{ new shop.Cart().{call}(); }}");
        scratch.write(
            &format!("given/shop.Cart/{name}.java"),
            format!("public class {name} {{ {test} }}"),
        );
    }
    let randoop = recorded_randoop(&scratch, scratch.path("given"));
    let collect = plain_build(&scratch);
    let settings = scratch.read(collect[3]);
    let suite = "[suites.rgt]\nclasses = ['shop.Cart']\noptions = ['--maxsize=50', '--api-key=hunter2', '--a=swordfish']";
    scratch.write(collect[3], format!("{settings}\n{suite}"));
    scratch
        .run(&joined(&collect, &["--randoop", &randoop, "--reruns", "1", "--tags", "first,last"]));
    assert_absent(&scratch.path("rtscope-tests/subject-releases/rgt"), &["hunter2"]);
    export(&scratch);
    assert_absent(&scratch.path("package"), &["hunter2", "swordfish"]);

    let fragile =
        scratch.run(&["report", "fragile-tests", "--format", "csv", "--study", "package/study.db"]);
    assert_says(&fragile, "Cart_Legacy");
    let other = moved(scratch);
    // The project has no folder `libsrc`, so that word of the command is not known to be harmless.
    rerun(&other, &[("RTSCOPE_SUBJECT_RELEASES_BUILD_COMMAND", "libsrc/$library")], 0);
    let rerun = other.table(&["report", "fragile-tests", "--study", "package/rerun.db"]);
    assert_eq!(columns(&rerun, "test since change"), columns(&rows(&fragile), "test since change"));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_module_takes_its_parent_along_and_a_suite_loses_its_keys() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 2);
    fs::rename(scratch.path("subject"), scratch.path("shop")).unwrap();
    fs::remove_dir_all(scratch.path("shop/.git")).unwrap();
    fs::create_dir(scratch.path("subject")).unwrap();
    fs::rename(scratch.path("shop"), scratch.path("subject/shop")).unwrap();
    let parent = "<groupId>a</groupId><artifactId>above</artifactId><version>1</version>";
    let model = "<modelVersion>4.0.0</modelVersion>";
    scratch.write(
        "subject/pom.xml",
        format!("<project>{model}{parent}<packaging>pom</packaging></project>"),
    );
    let pom = scratch.read("subject/shop/pom.xml");
    scratch.write(
        "subject/shop/pom.xml",
        pom.replace(model, &format!("{model}<parent>{parent}</parent>")),
    );
    scratch.write("subject/payroll/rates", "not-for-others");
    scratch.commit("Begin");
    scratch.write(
        "given/GivenTest.java",
        "public class GivenTest { @org.junit.Test public void passes() {} }",
    );
    scratch.write("given/.env", "not-for-others");
    scratch.write(
        "own.toml",
        "maven.args = ['-Dlogin=hunter2']
        suites.given = { folder = 'given', written_at = 'main', provenance = { model = 'some-model', api_key = 'swordfish' } }",
    );
    scratch.run(&["collect", "subject/shop", "--config", "own.toml"]);
    export(&scratch);
    assert_absent(&scratch.path("package"), &["not-for-others", "hunter2", "swordfish"]);
    assert_eq!(
        files_with(&scratch.path("package"), "some-model"),
        ["projects/shop/settings.toml", "study.db"]
    );
    assert_reruns_alike(scratch, &[("RTSCOPE_SHOP_LOGIN", "other")]);
}

#[test]
#[ignore = "needs Python"]
fn private_keys_stay_out_and_a_secret_in_the_name_of_a_test_is_masked() {
    let scratch = ScratchFolder::new();
    let test = "import os, pytest\n\
        @pytest.mark.parametrize('url', [os.environ['DB_URL']])\ndef test_url(url): pass\n";
    scratch.write("subject/test_a.py", test);
    scratch.write("subject/server.pem", "-----BEGIN PRIVATE KEY-----\nkey-in-pem\n");
    scratch.write("subject/credentials", "[default]\naws_secret_access_key=key-of-aws\n");
    scratch.write("subject/prod.env", "TOKEN=key-in-env\n");
    scratch.commit("Start");
    scratch.write("c.toml", "[python]\n[tests]\nenvironment.DB_URL = 'db://u:swordfish@db/x'");
    scratch.run(&COLLECT);
    assert_says(&export(&scratch), "is now test_a.py::test_url[…] (1)");
    assert_absent(
        &scratch.path("package"),
        &["swordfish", "key-in-pem", "key-of-aws", "key-in-env"],
    );
    let tests = scratch.table(&["report", "tests", "--study", "package/study.db"]);
    assert_eq!(columns(&tests, "outcome"), ["passed"]);
}
