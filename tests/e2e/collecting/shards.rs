//! A history that is collected in parts and merged.

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, joined, stored_results};

/// Makes six commits. The third and the fourth do not build, and the sixth changes a file that a
/// test reads.
fn commit_history(scratch: &ScratchFolder) {
    for name in ["A", "B"] {
        write_class(scratch, name, "1");
        write_test(scratch, &format!("{name}Test"), &format!("assertEquals(1, {name}.get());"));
    }
    write_test(scratch, "FileTest", r#"assertEquals(1, Files.size(Paths.get("data")));"#);
    scratch.write("subject/data", "1");
    scratch.commit("Begin");
    for (class, value) in [("A", "2"), ("B", "nonsense"), ("A", "3"), ("B", "Math.abs(1)")] {
        write_class(scratch, class, value);
        scratch.commit(value);
    }
    scratch.write("subject/data", "22");
    scratch.commit("Lengthen the data");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn shards_merge_into_the_study_of_one_run() {
    let scratch = ScratchFolder::new();
    commit_history(&scratch);
    scratch.write("more/T.java", "public class T { @org.junit.Test public void b() { B.get(); } }");
    let more = ["--folder", "more=more", "--test-methods", "--verify", "--reruns", "2"];
    let collect = joined(&quick_build(&scratch, ""), &more);
    let shard = |shard, study| joined(&collect, &["--shard", shard, "--study", study]);
    scratch.run(&joined(&collect, &["--study", "whole.db"]));
    scratch.run(&shard("2/3", "2.db"));
    scratch.run(&shard("1/3", "1.db"));
    assert_says(&scratch.refused(&["merge", "1.db", "2.db"], 1), "shard 3/3 is missing");
    assert!(!scratch.path("rtscope.db").exists());
    scratch.run(&shard("3/3", "3.db"));
    // The last shard reaches back over the commits that do not build.
    let commits = ["report", "commits", "--technique", "file", "--suite", "mwt", "--study", "3.db"];
    assert_eq!(scratch.table(&commits).len(), 5);
    // So it holds all commits of the second shard, and can stand in for it.
    scratch.run(&["merge", "1.db", "3.db", "-o", "two.db"]);
    assert_eq!(stored_results(&scratch, "two.db"), stored_results(&scratch, "whole.db"));

    let merge = ["merge", "3.db", "1.db", "2.db"];
    scratch.run(&merge);
    assert_eq!(stored_results(&scratch, "rtscope.db"), stored_results(&scratch, "whole.db"));
    for table in ["provenance", "flakiness"] {
        let [merged, whole] = ["rtscope.db", "whole.db"]
            .map(|study| scratch.run(&["report", table, "--study", study]));
        assert_eq!(merged, whole);
    }
    assert_says(&scratch.refused(&merge, 1), "--force");
    assert_says(&scratch.messages(&collect), "already holds");

    assert_says(&scratch.messages(&shard("2/3", "2.db")), "already holds");
    assert_says(&scratch.refused(&shard("2/3", "1.db"), 1), "holds shard 1/3");
    assert_says(&scratch.refused(&shard("2/3", "whole.db"), 1), "no shard");
    let generated = joined(&shard("2/3", "new.db"), &["--generate", "sgt"]);
    assert_says(&scratch.refused(&generated, 1), "run `rtscope generate`");
    scratch.commit("Move on");
    assert_says(&scratch.refused(&shard("2/3", "2.db"), 1), "another window");
}
