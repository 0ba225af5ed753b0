//! The lines added to a file, through rotation and truncation, or those of a named pipe.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

const CHECK_EVERY: Duration = Duration::from_millis(20);
/// A longer line is read in pieces.
const MOST_LINE_BYTES: usize = 1 << 16;

pub struct Tail {
    path: PathBuf,
    /// What the file held at the start.
    old_bytes: u64,
}

impl Tail {
    /// A pipe is not opened yet, as that waits for its writer.
    pub fn open(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        if metadata.is_file() || metadata.is_dir() {
            File::open(path)?.read(&mut [0]).map(drop)?;
        }
        Ok(Self { path: path.into(), old_bytes: metadata.len() })
    }

    pub fn follow(&mut self, mut take: impl FnMut(&str)) -> io::Result<()> {
        let mut file = BufReader::new(File::open(&self.path)?);
        let is_file = file.get_ref().metadata()?.is_file();
        if is_file {
            file.seek(SeekFrom::Start(self.old_bytes))?;
        }
        let mut line = Vec::new();
        loop {
            let room = (MOST_LINE_BYTES - line.len()) as u64;
            let count = (&mut file).take(room).read_until(b'\n', &mut line)?;
            if line.ends_with(b"\n") || line.len() == MOST_LINE_BYTES {
                take(&String::from_utf8_lossy(&line));
                line.clear();
            } else if count == 0 {
                thread::sleep(CHECK_EVERY);
                if let Some(named) = self.path.metadata().ok().filter(|_| is_file)
                    && (named.ino() != file.get_ref().metadata()?.ino() || named.len() < file.stream_position()?)
                {
                    (file, line) = (BufReader::new(File::open(&self.path)?), Vec::new());
                }
            }
        }
    }
}
