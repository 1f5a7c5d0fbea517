//! A history that is collected in parts and merged.

use crate::support::{Sandbox, assert_says, failed, quick_build, results, write_class, write_test};

/// The third and the fourth commit do not build, and at the sixth a test's file changes.
fn commit_history(sandbox: &Sandbox) {
    for name in ["A", "B"] {
        write_class(sandbox, name, "1");
        write_test(sandbox, &format!("{name}Test"), &format!("assertEquals(1, {name}.get());"));
    }
    write_test(sandbox, "FileTest", r#"assertEquals(1, Files.size(Paths.get("data")));"#);
    sandbox.write("subject/data", "1");
    sandbox.commit("Begin");
    for (class, value) in [("A", "2"), ("B", "nonsense"), ("A", "3"), ("B", "Math.abs(1)")] {
        write_class(sandbox, class, value);
        sandbox.commit(value);
    }
    sandbox.write("subject/data", "22");
    sandbox.commit("Lengthen the data");
}

#[test]
#[ignore = "needs git, a JDK and Maven"]
fn shards_merge_into_the_study_of_one_run() {
    let sandbox = Sandbox::new();
    commit_history(&sandbox);
    sandbox.write("more/T.java", "public class T { @org.junit.Test public void b() { B.get(); } }");
    let more = ["--folder", "more=more", "--verify", "--reruns", "2"];
    let collect = [&quick_build(&sandbox, "")[..], &more].concat();
    let shard = |shard, study| [&collect[..], &["--shard", shard, "--study", study]].concat();
    sandbox.run(&[&collect[..], &["--study", "whole.db"]].concat());
    sandbox.run(&shard("3/3", "3.db"));
    sandbox.run(&shard("1/3", "1.db"));
    assert_says(&sandbox.refused(&["merge", "1.db", "3.db"], 1), "shard 2/3 is missing");
    assert!(!sandbox.path("rtscope.db").exists());
    sandbox.run(&shard("2/3", "2.db"));
    // The last shard reaches back over the commits that do not build.
    let commits = ["report", "commits", "--technique", "file", "--suite", "mwt", "--study", "3.db"];
    assert_eq!(sandbox.table(&commits).len(), 5);

    let merge = ["merge", "3.db", "1.db", "2.db"];
    sandbox.run(&merge);
    assert_eq!(results(&sandbox, "rtscope.db"), results(&sandbox, "whole.db"));
    for table in ["provenance", "flakiness"] {
        let [merged, whole] = ["rtscope.db", "whole.db"]
            .map(|study| sandbox.run(&["report", table, "--study", study]));
        assert_eq!(merged, whole);
    }
    assert_says(&sandbox.refused(&merge, 1), "--force");
    assert_says(&failed(&mut sandbox.command(&collect), 0), "already holds");

    assert_says(&failed(&mut sandbox.command(&shard("2/3", "2.db")), 0), "already holds");
    assert_says(&sandbox.refused(&shard("2/3", "1.db"), 1), "holds shard 1/3");
    assert_says(&sandbox.refused(&shard("2/3", "whole.db"), 1), "no shard");
    let generated = [&shard("2/3", "new.db")[..], &["--generate", "sgt"]].concat();
    assert_says(&sandbox.refused(&generated, 1), "run `rtscope generate`");
    sandbox.commit("Move on");
    assert_says(&sandbox.refused(&shard("2/3", "2.db"), 1), "another window");
}
