//! The time and memory that a command takes.

use std::{
    fs,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::program::Folder;

/// The program, with `cores` threads for its work.
pub fn on_cores(folder: &Folder, line: &str, cores: usize) -> Command {
    let mut command = folder.command(line);
    command.env("RAYON_NUM_THREADS", cores.to_string());
    command
}

/// From start to exit: the median of three runs.
pub fn seconds(command: &mut Command) -> f64 {
    let mut times = [(); 3].map(|()| {
        let started = Instant::now();
        let output = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
        started.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[1]
}

/// A `field` of what Linux gives for a running process, as VmHWM or RssAnon.
pub fn memory_kib(process: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once(&format!("{field}:"))?.1.split_whitespace().next()?.parse().ok()
}

/// The most that was resident, as Linux last gave it before the exit.
pub fn peak_memory(command: &mut Command) -> String {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak_kib = None;
    while child.try_wait().unwrap().is_none() {
        peak_kib = memory_kib(child.id(), "VmHWM").or(peak_kib);
        thread::sleep(Duration::from_millis(1));
    }
    peak_kib.map_or("memory not measured".into(), |kib| format!("{:.0} MiB", kib / 1024.0))
}
