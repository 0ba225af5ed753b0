//! Measures the figures of docs/results.md, through the command line and the browser where users would meet them.
//!
//! Arguments name the parts to run; with none, all are run but the soak, which takes an hour.

mod accuracy;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/browser.rs"]
mod browser;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/client.rs"]
mod client;
mod detect;
mod enrol;
mod fft;
mod full_cell;
mod measure;
mod page;
mod peers;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/program.rs"]
mod program;
mod sensitivity;
mod serving;
mod training;

const PARTS: &[(&str, fn())] = &[
    ("detect", detect::run),
    ("fft", fft::run),
    ("enrol", enrol::run),
    ("training", training::run),
    ("page", page::run),
    ("sensitivity", sensitivity::run),
    ("accuracy", accuracy::run),
    ("strangers", serving::strangers::run),
    ("load", serving::load::run),
    ("viewers", serving::viewers::run),
    ("screen", serving::screen::run),
    ("store", serving::store::run),
    ("soak", serving::soak::run),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names: Vec<&str> = PARTS.iter().map(|(name, _)| *name).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the parts are {}", names.join(", "));
    for (name, part) in
        PARTS.iter().filter(|(name, _)| (wanted.is_empty() && *name != "soak") || wanted.iter().any(|one| one == name))
    {
        println!("\n# {name}; every handset is simulated");
        part();
    }
}
