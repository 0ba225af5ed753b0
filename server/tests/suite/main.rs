//! Tests of the real program, through its command line, its API and a browser. They talk to loopback only.

mod alerts;
mod api;
#[cfg(feature = "console")]
mod browser;
mod client;
mod commands;
#[cfg(feature = "console")]
mod console;
#[cfg(feature = "console")]
mod curating;
mod files;
mod handsets;
#[cfg(feature = "console")]
mod lab;
#[cfg(all(feature = "console", feature = "stand-in-uhd"))]
mod operator;
#[path = "../../../shared/tests/suite/outside_data.rs"]
mod outside_data;
mod people;
mod program;
#[cfg(feature = "stand-in-uhd")]
mod radio;
mod scan;
#[cfg(feature = "console")]
mod sharing;
#[cfg(feature = "stand-in-uhd")]
mod stand_in;
mod store;
