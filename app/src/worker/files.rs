//! The user's files, read in pieces where they lie. Nothing is uploaded.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use js_sys::Uint8Array;
use prachprint_shared::{
    model::{MAX_MODEL_BYTES, Model},
    recording::Files,
};
use web_sys::{File, FileReaderSync};

use crate::http::js_error;

/// Each read crosses to another process, so it takes a good deal at once.
const PIECE_BYTES: usize = 4 << 20;

pub struct Dropped<'a>(pub &'a [File]);

impl Dropped<'_> {
    pub fn named(&self, name: &str) -> io::Result<&File> {
        self.0.iter().find(|file| file.name() == name).ok_or_else(|| io::Error::other("add that file too"))
    }
}

impl Files for Dropped<'_> {
    type File = BufReader<Cursor>;

    fn open(&self, name: &str) -> io::Result<Self::File> {
        Ok(BufReader::with_capacity(PIECE_BYTES, Cursor { file: self.named(name)?.clone(), position: 0 }))
    }

    fn exists(&self, name: &str) -> bool {
        self.named(name).is_ok()
    }
}

pub struct Cursor {
    file: File,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        let piece = self.file.slice_with_f64_and_f64(start, start + buffer.len() as f64);
        let bytes = piece.and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece));
        let bytes = Uint8Array::new(&bytes.map_err(|error| io::Error::other(js_error(error)))?.into());
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => (self.file.size() as u64).saturating_add_signed(step),
        };
        Ok(self.position)
    }
}

pub fn read_at_most(file: &File, limit: u64) -> Result<Vec<u8>> {
    ensure!(file.size() <= limit as f64, "it is over the limit of {} MiB", limit >> 20);
    let mut bytes = vec![0; file.size() as usize];
    Cursor { file: file.clone(), position: 0 }.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub fn read_model(file: &File) -> Result<Model> {
    let model = read_at_most(file, MAX_MODEL_BYTES as u64).and_then(|bytes| Model::from_bytes(&bytes));
    model.with_context(|| format!("cannot use the model {}", file.name()))
}
