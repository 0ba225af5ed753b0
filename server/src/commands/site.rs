//! `prachprint site`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::serve::console::ASSETS;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, which any web server can then serve
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        ensure!(!ASSETS.is_empty(), "this build has no console: build it with its default features");
        let is_ours_or_empty = self.out.join("console_bg.wasm").exists()
            || fs::read_dir(&self.out).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_ours_or_empty,
            "{} holds other files, which could be overwritten: give a new or empty folder",
            self.out.display()
        );
        let write = || -> Result<()> {
            fs::create_dir_all(&self.out)?;
            ASSETS.iter().try_for_each(|asset| Ok(fs::write(self.out.join(asset.name), asset.unpacked()?)?))
        };
        write().with_context(|| format!("cannot write {}", self.out.display()))?;
        println!("Wrote {} files to {}", ASSETS.len(), self.out.display());
        Ok(())
    }
}
