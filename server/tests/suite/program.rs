//! Runs the program in a folder of its own.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

/// Only a hung test takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(30));
    }
}

pub struct Folder(TempDir);

pub struct Ran {
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Replaces text in a file, as a user would in an editor.
    pub fn replace(&self, name: &str, from: &str, to: &str) {
        self.write(name, String::from_utf8(self.read(name)).unwrap().replace(from, to));
    }

    /// `line` is split at its spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_prachprint"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command
    }

    fn finish(&self, line: &str, exit_codes: &[i32]) -> Ran {
        let output = self.command(line).output().unwrap();
        let ran =
            Ran { out: String::from_utf8(output.stdout).unwrap(), err: String::from_utf8(output.stderr).unwrap() };
        assert!(
            output.status.code().is_some_and(|code| exit_codes.contains(&code)),
            "{line}: {}\n{}",
            output.status,
            ran.err
        );
        ran
    }

    pub fn run(&self, line: &str) -> Ran {
        self.finish(line, &[0])
    }

    /// The command must fail, without a panic, and say each of `causes`.
    pub fn refuse(&self, line: &str, causes: &[&str]) {
        let Ran { err, .. } = self.finish(line, &[1, 2]);
        assert!(causes.iter().all(|cause| err.contains(cause)), "{line} said: {err}");
    }

    pub fn serve(&self, arguments: &str) -> Server {
        self.serve_on("127.0.0.1:0", arguments)
    }

    pub fn serve_on(&self, address: &str, arguments: &str) -> Server {
        Server::start(&mut self.command(&format!("serve --listen {address} {arguments}")))
    }
}

/// Is killed when dropped.
pub struct Server {
    pub child: Child,
    pub address: String,
    /// Up to the line that gives its address.
    pub said: Vec<String>,
    scheme: String,
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let (mut lines, mut said) = (lines.inspect(|line| println!("server: {line}")), Vec::new());
        let url = lines
            .find_map(|line| Some(said.push_mut(line).strip_prefix("Listening on ")?.split_once("/ ")?.0.to_owned()));
        thread::spawn(|| lines.for_each(drop));
        let (scheme, address) = url.as_ref().and_then(|url| url.split_once("://")).expect("the server did not start");
        Self { child, address: address.into(), said, scheme: scheme.into() }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}/{path}", self.scheme, self.address)
    }

    pub fn get(&self, path: &str) -> Value {
        agent().get(self.url(path)).call().unwrap().body_mut().read_json().unwrap()
    }

    /// The status, once the input is in `state`.
    pub fn wait_until(&self, state: &str) -> Value {
        wait_for(state, || Some(self.get("api/status")).filter(|status| status["input"]["state"] == state))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
