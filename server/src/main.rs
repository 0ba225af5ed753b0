//! The `prachprint` program: the command line, and the server with the console inside.

mod commands;
mod database;
mod input;
mod output;
mod people;
mod serve;

use std::{io::ErrorKind, process::ExitCode};

use clap::Parser;
#[cfg(feature = "stand-in-uhd")]
use prachprint_stand_in_uhd as _;

/// A verdict makes and drops over a hundred buffers, often on another thread than the burst came from.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match commands::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe has seen enough, as `head` does.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
