//! From a file's name to a recording: a SigMF pair, a SigMF archive or raw samples, on a disk or in a browser.

use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Layout, Options, Recording,
    metadata::{MAX_METADATA_BYTES, Metadata},
};

const META: &str = ".sigmf-meta";
const DATA: &str = ".sigmf-data";
const ARCHIVE: &str = ".sigmf";
/// An archive of one recording needs two files and their folder.
const MAX_MEMBERS: usize = 1000;

/// Where files come from.
pub trait Files {
    type File: Read + Seek;
    fn open(&self, path: &str) -> std::io::Result<Self::File>;
    fn exists(&self, path: &str) -> bool;
}

/// Opens `path`: either file of a pair, the pair's name without its ending, an archive, or raw samples.
pub fn open<F: Files>(files: &F, path: &str, options: &Options) -> Result<Recording<F::File>> {
    let open_file = |path: &str| files.open(path).with_context(|| format!("cannot open {path}"));
    let stem = path.strip_suffix(META).or_else(|| path.strip_suffix(DATA)).unwrap_or(path);
    let meta_path = format!("{stem}{META}");
    let is_raw = files.exists(path)
        && !path.ends_with(META)
        && (stem == path || (options.datatype.is_some() && !files.exists(&meta_path)));
    if path.ends_with(ARCHIVE) && files.exists(path) {
        return open_archive(open_file(path)?, options);
    }
    if is_raw {
        return whole_file(open_file(path)?, Layout::raw(options)?);
    }
    ensure!(files.exists(&meta_path) || stem != path, "cannot open {path}: there is no such file");
    let mut meta_file = open_file(&meta_path)?;
    let meta_bytes = length_of(&mut meta_file).unwrap_or(0);
    let (global, metadata) = Metadata::parse(&read_metadata(meta_file, meta_bytes)?)?;
    let layout = Layout::new(&global, metadata, options)?;
    ensure!(global.metadata_only != Some(true), "the metadata says that it comes without samples (core:metadata_only)");
    let data_path = match &global.dataset {
        Some(name) => {
            ensure!(!name.contains(['/', '\\']), "core:dataset is {name:?}, but must name a file beside the metadata");
            format!("{}{name}", &stem[..stem.rfind(std::path::is_separator).map_or(0, |slash| slash + 1)])
        }
        None => format!("{stem}{DATA}"),
    };
    whole_file(open_file(&data_path).context("the samples are missing")?, layout)
}

/// A named pipe has no length.
fn length_of(file: &mut impl Seek) -> Option<u64> {
    file.seek(SeekFrom::End(0)).and_then(|length| file.rewind().map(|()| length)).ok()
}

fn whole_file<R: Read + Seek>(mut file: R, layout: Layout) -> Result<Recording<R>> {
    let data_bytes = length_of(&mut file);
    Ok(Recording::new(file, layout, data_bytes))
}

/// Refuses it unread if `stated_bytes` is already too many.
fn read_metadata(file: impl Read, stated_bytes: u64) -> Result<String> {
    let check = |bytes: u64| {
        ensure!(bytes <= MAX_METADATA_BYTES, "the metadata is over the limit of {} MiB", MAX_METADATA_BYTES >> 20);
        Ok(())
    };
    check(stated_bytes)?;
    let text =
        std::io::read_to_string(file.take(MAX_METADATA_BYTES + 1)).context("cannot read the metadata as UTF-8 text")?;
    check(text.len() as u64).map(|()| text)
}

fn open_archive<R: Read + Seek>(file: R, options: &Options) -> Result<Recording<R>> {
    let mut archive = tar::Archive::new(file);
    let mut described = None;
    let mut members = Vec::new();
    for (index, entry) in archive.entries_with_seek()?.enumerate() {
        ensure!(index < MAX_MEMBERS, "the archive is over the limit of {MAX_MEMBERS} files");
        let entry = match entry {
            Ok(entry) => entry,
            // A cut archive still gives what it holds.
            Err(_) if described.is_some() => break,
            Err(error) => return Err(error).context("this is not a SigMF archive, which is an uncompressed tar file"),
        };
        let name = entry.path()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // macOS adds a shadow of each file.
        if name.starts_with("._") {
            continue;
        }
        let size = entry.size();
        members.push((name.clone(), entry.raw_file_position(), size));
        if let Some(stem) = name.strip_suffix(META) {
            if described.is_some() {
                bail!("the archive holds several recordings: unpack it with tar, and name one");
            }
            described = Some((format!("{stem}{DATA}"), Metadata::parse(&read_metadata(entry, size)?)?));
        }
    }
    let (data_name, (global, metadata)) = described.context("the archive holds no .sigmf-meta file")?;
    let data_name = global.dataset.clone().unwrap_or(data_name);
    let (_, position, size) = members
        .into_iter()
        .find(|(name, ..)| *name == data_name)
        .with_context(|| format!("the archive holds no {data_name}"))?;
    let mut file = archive.into_inner();
    file.seek(SeekFrom::Start(position))?;
    Ok(Recording::new(file, Layout::new(&global, metadata, options)?, Some(size)))
}
