//! Runs the programs in peers/, which scripts/with-peers installs on first use.

use std::process::Command;

use serde_json::Value;

use crate::program::Folder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// What a command prints, run in `folder` on one thread. `None`, with the reason shown, if the peers cannot be installed.
pub fn output(folder: &Folder, arguments: &[&str]) -> Option<String> {
    let with_peers = |arguments: &[&str]| {
        let mut command = Command::new(format!("{ROOT}/scripts/with-peers"));
        command.args(arguments).current_dir(folder.path("")).env("OMP_NUM_THREADS", "1").output().unwrap()
    };
    let installed = with_peers(&["true"]);
    if !installed.status.success() {
        println!("  peer skipped: {}", String::from_utf8_lossy(&installed.stderr).trim());
        return None;
    }
    let output = with_peers(arguments);
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

/// The JSON that a script prints, or null if it prints nothing. `line` is split at its spaces.
pub fn python(folder: &Folder, script: &str, line: &str) -> Option<Value> {
    let path = format!("{ROOT}/peers/{script}");
    let arguments: Vec<&str> = ["python", &path].into_iter().chain(line.split_whitespace()).collect();
    let printed = output(folder, &arguments)?;
    Some(if printed.is_empty() { Value::Null } else { serde_json::from_str(&printed).unwrap() })
}
