//! The credentials in a URL reach its server, and nothing else.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::c::program;
use crate::support::secrets::assert_absent;
use crate::support::{ScratchFolder, assert_says, stderr_of};

/// `me:hunter2` and `hunter2:`, as HTTP's basic scheme sends them.
const ACCEPTED: [&str; 2] = ["Basic bWU6aHVudGVyMg==", "Basic aHVudGVyMjo="];
const QUERY: &str = "?token=hunter2";

/// Serves the repository as plain files on a free local port, and returns the address.
fn serve(scratch: &ScratchFolder) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let repository = scratch.path("subject/.git");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            // git may have hung up already.
            let _ = stream.write_all(&respond(&request.join("\n"), &repository));
        }
    });
    address.to_string()
}

/// Answers a request for a file of `/tally.git`, if it carries the credentials.
fn respond(request: &str, repository: &Path) -> Vec<u8> {
    let is_allowed =
        request.contains(QUERY) || ACCEPTED.iter().any(|header| request.contains(header));
    if !is_allowed {
        return response("401 No\r\nWWW-Authenticate: Basic realm=\"a\"", b"");
    }
    let target = request.split(' ').nth(1).unwrap_or_default().replace(QUERY, "");
    let path = target.split(['?', '&']).next().unwrap();
    if let Some(name) = path.strip_prefix("/tally.git/")
        && let Ok(body) = fs::read(repository.join(name))
    {
        return response("200 OK", &body);
    }
    response("404 No", b"")
}

fn response(status: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    [head.as_bytes(), body].concat()
}

/// Commits a C program that prints `value`, and prepares the repository to be served as files.
fn commit(scratch: &ScratchFolder, value: &str) {
    scratch.write("c.toml", "c.tests = 'list'");
    scratch.write("subject/list", "< /dev/null\n");
    scratch.write("subject/main.c", program(value));
    scratch.commit("Change the value");
    scratch.git(&["update-server-info"]);
}

/// The command that runs rtscope with a cache of its own, and none of the user's settings for git.
fn command(scratch: &ScratchFolder, arguments: &[&str]) -> Command {
    let mut command = scratch.command(arguments);
    command.env("RTSCOPE_CACHE", scratch.path("cache")).env("no_proxy", "127.0.0.1");
    command.env("GIT_CONFIG_GLOBAL", scratch.path("none")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("GIT_TERMINAL_PROMPT", "0");
    command
}

/// Runs rtscope and returns its messages, which must not show the password.
#[track_caller]
fn said_without_secret(scratch: &ScratchFolder, arguments: &[&str], status: i32) -> String {
    let said = stderr_of(&mut command(scratch, arguments), status);
    assert!(!said.contains("hunter2"), "{said}");
    said
}

#[test]
fn a_clone_is_made_and_brought_up_to_date_without_storing_its_credentials() {
    for form in
        ["me:hunter2@HOST/tally.git", "hunter2:@HOST/tally.git", "HOST/tally.git?token=hunter2"]
    {
        let scratch = ScratchFolder::new();
        let host = serve(&scratch);
        let url = format!("http://{}", form.replace("HOST", &host));
        for value in ["1", "2"] {
            commit(&scratch, value);
            let collect = ["collect", &url, "--config", "c.toml", "--project", "tally"];
            assert_says(
                &said_without_secret(&scratch, &collect, 0),
                &format!("holds {value} commit"),
            );
        }
        said_without_secret(&scratch, &["export", "--package", "-o", "package"], 0);
        assert_absent(&scratch.path(""), &["hunter2"]);
        let batch = scratch.read("package/rerun.toml");
        assert_says(&batch, &format!("\"http://{host}/tally.git\""));
    }
}

#[test]
fn no_message_shows_the_credentials() {
    let scratch = ScratchFolder::new();
    commit(&scratch, "1");
    let host = serve(&scratch);
    for (form, cause) in [
        ("me:hunter2@HOST/absent.git", "could not fetch"),
        ("me:wrong-hunter2@HOST/tally.git", "could not fetch"),
        ("wrong-hunter2@HOST/tally.git", "could not fetch"),
        ("HOST/absent.git?token=hunter2", "could not fetch"),
        ("me:hunter2@HOST/tally.git", "has no pom.xml"),
    ] {
        let url = format!("http://{}", form.replace("HOST", &host));
        assert_says(&said_without_secret(&scratch, &["collect", &url], 1), cause);
        scratch.write("all.toml", format!("[[projects]]\nname = 'a'\nrepository = '{url}'"));
        assert_says(&said_without_secret(&scratch, &["batch", "all.toml"], 1), cause);
        scratch.write("all.toml", format!("[[projects]]\nrepositry = '{url}'"));
        assert_says(&said_without_secret(&scratch, &["batch", "all.toml"], 1), "`repository`");
    }
}

#[test]
fn credentials_that_are_stored_already_are_removed() {
    let scratch = ScratchFolder::new();
    commit(&scratch, "1");
    let url = "https://me:hunter2@example.invalid/a.git";
    for clone in ["0123456789abcdef", ".tmpAbCdEf/clone"] {
        let clone = format!("../cache/clones/{clone}");
        scratch.git(&["clone", "--quiet", "--bare", ".", &clone]);
        scratch.git(&["-C", &clone, "config", "remote.origin.url", url]);
    }
    scratch.git(&["clone", "--quiet", "--bare", ".", "../cache/clones/harmless"]);
    scratch.write("rtscope-tests/a/_collected.toml", format!("repository = '{url}'"));
    said_without_secret(&scratch, &["collect", "subject", "--config", "c.toml"], 0);
    assert_absent(&scratch.path(""), &["hunter2"]);
    assert!(scratch.path("cache/clones/harmless").is_dir());
}

#[test]
fn git_takes_the_generated_tests_but_not_the_settings_beside_them() {
    let scratch = ScratchFolder::new();
    commit(&scratch, "1");
    scratch.write("c.toml", "c.tests = 'list'\ntests.environment.A = 'hunter2'");
    stderr_of(
        command(&scratch, &["collect", ".", "--config", "../c.toml"])
            .current_dir(scratch.path("subject")),
        0,
    );
    scratch.write("subject/rtscope-tests/subject/rgt/src/ATest.java", "");
    scratch.commit("Add all");
    assert_eq!(
        scratch.git(&["ls-files", "rtscope-tests"]),
        "rtscope-tests/subject/rgt/src/ATest.java\n"
    );
    assert_absent(&scratch.path("subject/.git"), &["hunter2"]);
    let saved_settings = scratch.path("subject/rtscope-tests/subject/_collected.toml");
    assert_eq!(saved_settings.metadata().unwrap().permissions().mode() & 0o077, 0);
}
