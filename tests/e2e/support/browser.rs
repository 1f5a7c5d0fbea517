//! A headless Chromium, steered through its DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Without these, Chromium calls its makers as it starts.
const OFFLINE: [&str; 6] = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');

/// A browser with one tab, which notes what the page requests and what goes wrong on it.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// The address of each request, that for the page itself included.
    pub requests: Vec<String>,
    /// Exceptions, and all that the page or the browser wrote to the console.
    pub complaints: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        // Chromium reads from descriptor 3 and writes to 4.
        let mut command = Command::new("sh");
        command.args(["-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null", "sh"]);
        command.args(["--headless", "--disable-gpu", "--remote-debugging-pipe"]).args(OFFLINE);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        if rustix::process::geteuid().is_root() {
            // Chromium's sandbox refuses to run as root.
            command.arg("--no-sandbox");
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();

        let (sender, messages) = channel();
        let output = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            for message in output.split(0).map_while(Result::ok) {
                let _ = sender.send(serde_json::from_slice(&message).unwrap());
            }
        });
        let mut browser = Self {
            process,
            messages,
            session: None,
            calls: 0,
            requests: Vec::new(),
            complaints: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// Opens the file at a fragment, which may be empty. Returns the file's address.
    pub fn open(&mut self, file: &Path, fragment: &str) -> String {
        let url =
            format!("file://{}", utf8_percent_encode(file.to_str().unwrap(), ESCAPED_IN_PATH));
        self.call("Page.navigate", json!({ "url": format!("{url}{fragment}") }));
        url
    }

    /// The value of a JavaScript expression on the page.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request = json!({ "expression": expression, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each element that the selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(self.evaluate(&format!("{all}.map(it => it.textContent)"))).unwrap()
    }

    /// Waits until an element that the selector finds has the text in it.
    #[track_caller]
    pub fn wait_for(&mut self, selector: &str, text: &str) {
        let start = Instant::now();
        loop {
            let found = self.texts(selector);
            if found.iter().any(|it| it.contains(text)) {
                return;
            }
            let complaints = &self.complaints;
            assert!(
                start.elapsed() < PATIENCE,
                "no {text:?} in {selector}: {found:?} {complaints:?}"
            );
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// Clicks the first element that the selector finds with the text in it, once there is one.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        self.wait_for(selector, text);
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.evaluate(&format!(
            "{all}.find(it => it.textContent.includes({})).click()",
            json!(text)
        ));
    }

    /// Types into a field, in place of what it holds.
    pub fn fill(&mut self, selector: &str, text: &str) {
        let field = format!("document.querySelector({})", json!(selector));
        self.evaluate(&format!("{field}.focus(); {field}.select()"));
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// Sends a command and waits for its result. Events that come before that are noted.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters).expect("chromium is installed and running");
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("chromium answers");
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            let event = &message["params"];
            match message["method"].as_str().unwrap_or_default() {
                "Network.requestWillBeSent" => {
                    self.requests.push(event["request"]["url"].as_str().unwrap().into());
                }
                "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => {
                    self.complaints.push(event.to_string());
                }
                _ => {}
            }
        }
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{message}\0").as_bytes())
    }
}

impl Drop for Browser {
    /// Asks Chromium to close, so that it takes its helper processes with it.
    fn drop(&mut self) {
        self.session = None;
        let _ = self.send("Browser.close", json!({}));
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
