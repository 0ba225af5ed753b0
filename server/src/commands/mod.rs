//! The command line: one file for each command.

mod detect;
mod evaluate;
mod export;
mod identify;
mod listing;
mod npz;
mod people;
mod scan;
mod simulate;
mod site;
mod train;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{input::CellArgs, serve};

/// Tells which handset sent each 5G PRACH preamble, from its radio fingerprint. It only receives.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(flatten)]
    cell: CellArgs,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Watch a cell, and serve the console and the API
    Serve(Box<serve::Args>),
    /// List the PRACH bursts in a recording
    Detect(detect::Args),
    /// Find a cell's PRACH settings from the bursts in a recording
    Scan(scan::Args),
    /// Make a model from labelled recordings
    Train(train::Args),
    /// Give a verdict on each burst in a recording
    Identify(identify::Args),
    /// Measure methods and models on labelled recordings
    Evaluate(evaluate::Args),
    /// Write a recording of a simulated cell
    Simulate(simulate::Args),
    /// Write labelled bursts' features for NumPy
    Export(export::Args),
    /// Write the console as files for static hosting, where it evaluates models with no server
    Site(site::Args),
    /// Manage a server's accounts
    User(people::Args<people::UserAction>),
    /// Manage a server's API tokens
    Token(people::Args<people::TokenAction>),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let cell = self.cell.load()?;
        match self.command {
            Command::Serve(args) => args.run(self.cell.is_given().then_some(cell)),
            Command::Detect(args) => args.run(&cell),
            Command::Scan(args) => args.run(self.cell.is_given().then_some(&cell)),
            Command::Train(args) => args.run(&cell),
            Command::Identify(args) => args.run(&cell),
            Command::Evaluate(args) => args.run(&cell),
            Command::Simulate(args) => args.run(&cell),
            Command::Export(args) => args.run(&cell),
            Command::Site(args) => args.run(),
            Command::User(args) => args.run(),
            Command::Token(args) => args.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "prachprint", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}
