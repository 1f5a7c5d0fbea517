//! The examples at the end of each `--help`.

use clap::Command;

const MAIN: &str = "\
rtscope                                 # explore rtscope.db, or the built-in sample
rtscope present                         # a short talk on the sample
rtscope collect ~/project --last 100    # record a Maven, Gradle or pytest project
rtscope why InvoiceTest --commit 2 --project demo --sample
rtscope select --working-tree --maven   # the tests that your edits need
rtscope report ratios --published --format latex
rtscope plot headline -o headline.svg";

const OF_COMMANDS: &[(&str, &str)] = &[
    (
        "collect",
        "rtscope collect ~/project --last 100 --verify
rtscope collect ~/project --last 100 --generate rgt,sgt --randoop randoop.jar
rtscope collect ~/project --last 800 --until v2.0 --shard 3/8 --study part-3.db
rtscope collect commons-codec:commons-codec:1.3,1.4,1.5 --randoop randoop.jar
rtscope collect original --versions faulty --config c.toml",
    ),
    ("batch", "rtscope batch projects.toml\nrtscope batch projects.toml --project codec --jobs 8"),
    ("generate", "rtscope generate ~/project --last 100 --generate sgt --budget 30"),
    (
        "select",
        "rtscope select --sample --project demo --commit 2 --technique edge
rtscope select --working-tree --maven
rtscope select --working-tree --technique method --pytest",
    ),
    (
        "why",
        "rtscope why --sample --project demo --commit 2
rtscope why InvoiceTest --sample --project demo --commit 2
rtscope why InvoiceTest --sample --project demo --commit 10..20 --all",
    ),
    ("present", "rtscope present\nrtscope present talk.toml\nrtscope present > notes.txt"),
    ("report", "rtscope report\nrtscope report ratios --sample --published --format latex"),
    ("plot", "rtscope plot answer --sample -o answer.pdf --width 8.5cm --font-size 8 --no-title"),
    ("bundle", "rtscope bundle --sample --project demo -o results"),
    (
        "share",
        "rtscope share --sample -o study.html\nrtscope share --project codec --no-source -o codec.html",
    ),
    ("group", "rtscope group --suite rgt -o grouped"),
    ("repair", "rtscope repair --from 3.2.2 --to 4.0 -o repaired"),
    ("check", "rtscope check --strict --study project.db"),
    (
        "import",
        "rtscope import ekstazi snapshots/* --repo ../shop\nrtscope import coverage-py .coverage --commit HEAD --repo .\nrtscope import junit target/surefire-reports --commit 9bc3701 --technique ci\nrtscope import csv selections.csv",
    ),
    (
        "export",
        "rtscope export --no-source -o shared.db\nrtscope export --package -o replication\nrtscope export --format csv -o tables",
    ),
    ("merge", "rtscope merge part-1.db part-2.db part-3.db -o project.db"),
    (
        "completions",
        "rtscope completions bash > ~/.local/share/bash-completion/completions/rtscope",
    ),
    ("manual", "rtscope manual | man -l -\nrtscope manual -o pages"),
];

const STATUS: &str =
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 the answer of `select` is incomplete.";

pub fn add(command: Command) -> Command {
    let main = command.after_help(format!("{}\n\n{STATUS}", section(MAIN)));
    OF_COMMANDS.iter().fold(main, |main, (name, examples)| {
        main.mut_subcommand(name, |command| {
            let remark = command.get_after_help().map(|remark| format!("{remark}\n\n"));
            command.after_help(remark.unwrap_or_default() + &section(examples))
        })
    })
}

fn section(examples: &str) -> String {
    examples.lines().fold("Examples:".into(), |text, line| text + "\n  " + line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_and_each_is_valid_usage() {
        let command = crate::cli::command();
        let documented = OF_COMMANDS.iter().map(|(name, _)| *name);
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
        assert!(shown.map(Command::get_name).eq(documented));
        for line in OF_COMMANDS.iter().flat_map(|(_, lines)| lines.lines()).chain(MAIN.lines()) {
            let words = shlex::split(line.split(['>', '|']).next().unwrap()).unwrap();
            assert!(command.clone().try_get_matches_from(words).is_ok(), "{line}");
        }
    }
}
