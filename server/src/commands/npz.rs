//! Writes NumPy's `.npz` archives.

use std::io::{Seek, Write};

use anyhow::Result;
use zip::{ZipWriter, write::SimpleFileOptions};

pub struct Archive<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Archive<W> {
    pub fn new(file: W) -> Self {
        Self(ZipWriter::new(file))
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.0.finish()?.flush()?)
    }

    /// One array, in version 1 of the `.npy` format.
    pub fn add(
        &mut self,
        name: &str,
        datatype: &str,
        shape: &[usize],
        mut rows: impl Iterator<Item = impl AsRef<[u8]>>,
    ) -> Result<()> {
        let shape: String = shape.iter().map(|size| format!("{size},")).collect();
        let header =
            format!("{:117}\n", format!("{{'descr': '{datatype}', 'fortran_order': False, 'shape': ({shape})}}"));
        self.0.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(true))?;
        self.0.write_all(
            &[&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat(),
        )?;
        Ok(rows.try_for_each(|row| self.0.write_all(row.as_ref()))?)
    }

    pub fn add_texts(&mut self, name: &str, shape: &[usize], texts: &[String]) -> Result<()> {
        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(1);
        let padded = |text: &String| -> Vec<u8> {
            text.chars().map(u32::from).chain(std::iter::repeat(0)).take(width).flat_map(u32::to_le_bytes).collect()
        };
        self.add(name, &format!("<U{width}"), shape, texts.iter().map(padded))
    }
}
