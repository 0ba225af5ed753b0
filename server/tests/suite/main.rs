//! Tests of the real program, through its command line, its API and a browser. They talk to loopback only.

mod api;
#[cfg(feature = "console")]
mod browser;
mod commands;
#[cfg(feature = "console")]
mod console;
mod files;
#[cfg(feature = "console")]
mod lab;
#[path = "../../../shared/tests/suite/outside_data.rs"]
mod outside_data;
mod program;
mod scan;
