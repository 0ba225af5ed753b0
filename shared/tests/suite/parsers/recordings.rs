//! SigMF metadata and archives, datatypes, and rates as users type them.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use prachprint_shared::{
    cell::Cell,
    random::Random,
    recording::{self, BurstReader, Datatype, Files, Options, parse_hertz},
    sim::{Sitting, fleet},
    time,
};

use super::{EXTREMES, calmly, damage, refusal, survive};
use crate::support::air_at;

const METADATA: &str = r#"{"global": {"core:datatype": "cf32_le", "core:sample_rate": 5000000.0, "core:num_channels": 1,
    "core:offset": 100, "core:trailing_bytes": 8, "core:description": "Simulated"},
  "captures": [
    {"core:sample_start": 100, "core:header_bytes": 0, "core:frequency": 3602250000, "core:datetime": "2026-01-05T09:00:00Z"},
    {"core:sample_start": 953, "core:header_bytes": 8, "core:frequency": 3602250000}],
  "annotations": [
    {"core:sample_start": 120, "core:sample_count": 800, "core:label": "UE1", "core:freq_lower_edge": 1, "core:freq_upper_edge": 2},
    {"core:sample_start": 960, "core:label": 7}]}"#;

struct Memory<'a>(&'a [(&'a str, &'a [u8])]);

impl<'a> Files for Memory<'a> {
    type File = Cursor<&'a [u8]>;

    fn open(&self, path: &str) -> io::Result<Self::File> {
        let file = self.0.iter().find(|(name, _)| *name == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Cursor::new(file.1))
    }

    fn exists(&self, path: &str) -> bool {
        self.open(path).is_ok()
    }
}

/// Two segments with a burst in each, as [`METADATA`] describes them.
fn data() -> Vec<u8> {
    let sitting = Sitting::new(air_at(&Cell::reference(), 5e6, 0.0), fleet(1, 1), 2, 1);
    let segment = |index| [bytemuck::cast_slice(&sitting.segment(index).samples), &[0u8; 8][..]].concat();
    [segment(0), segment(1)].concat()
}

/// Reads the first of `files` to its end, and gives its bursts' labels.
fn labels(files: &[(&str, &[u8])]) -> anyhow::Result<Vec<Option<String>>> {
    let recording = recording::open(&Memory(files), files[0].0, &Options::default())?;
    let mut reader = BurstReader::new(recording.map_source(Box::new), &Cell::reference())?;
    let mut labels = Vec::new();
    while let Some(bursts) = reader.advance()? {
        assert!(reader.recording.progress().is_some_and(|share| (0.0..=1.0).contains(&share)));
        for recorded in bursts {
            assert!(recorded.time_s.is_none_or(|time_s| time::rfc3339(time_s).ends_with('Z')));
            labels.push(recorded.label);
        }
    }
    assert!(!labels.is_empty() || !reader.warnings().is_empty());
    Ok(labels)
}

fn archive<'a>(members: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

#[test]
fn damaged_metadata() {
    let data = data();
    let read = |metadata: &[u8]| labels(&[("x.sigmf-meta", metadata), ("x.sigmf-data", &data)]);
    assert_eq!(read(METADATA.as_bytes()).unwrap(), [Some("UE1".into()), Some("7".into())]);
    survive(METADATA.as_bytes(), 1500, |metadata| read(metadata).is_ok());
    for depth in [3, 1 << 20] {
        let nested = METADATA.replace("\"UE1\"", &("[".repeat(depth) + &"]".repeat(depth)));
        assert_eq!(calmly(nested.as_bytes(), || read(nested.as_bytes())).unwrap(), [None, Some("7".into())]);
    }
}

#[test]
fn damaged_archives() {
    const BLOCK: usize = 512;
    let (data, random) = (data(), &mut Random::new(4, 0));
    let original = archive([("x/x.sigmf-meta", METADATA.as_bytes()), ("x/x.sigmf-data", &data)]);
    assert_eq!(labels(&[("x.sigmf", &original)]).unwrap().len(), 2);
    survive(&original, 200, |bytes| labels(&[("x.sigmf", bytes)]).is_ok());
    // A header's checksum hides most damage, so these are summed again.
    let with_new_header = |_| {
        let (mut bytes, at) = (original.clone(), [0, BLOCK + METADATA.len().next_multiple_of(BLOCK)][random.below(2)]);
        let mut header = tar::Header::from_byte_slice(&bytes[at..at + BLOCK]).clone();
        match random.below(3) {
            0 => {
                header.set_size([0, 1, 513, 1 << 28, 1 << 40, u64::MAX >> 1, u64::MAX - 600, u64::MAX][random.below(8)])
            }
            1 => header.set_entry_type(tar::EntryType::new(b"1257gxKLS"[random.below(9)])),
            _ => header.as_mut_bytes()[random.below(160)] = random.below(256) as u8,
        }
        header.set_cksum();
        bytes[at..at + BLOCK].copy_from_slice(header.as_bytes());
        calmly(header.as_bytes(), || labels(&[("x.sigmf", &bytes)]).is_ok())
    };
    let accepted = (0..400).map(with_new_header).filter(|&accepted| accepted).count();
    assert!((1..400).contains(&accepted), "{accepted}");
}

/// A terabyte that must not be read.
struct Huge;

impl Read for Huge {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("it was read"))
    }
}

impl Seek for Huge {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        Ok(if to == SeekFrom::End(0) { 1 << 40 } else { 0 })
    }
}

impl Files for Huge {
    type File = Self;

    fn open(&self, _: &str) -> io::Result<Self> {
        Ok(Self)
    }

    fn exists(&self, _: &str) -> bool {
        true
    }
}

#[test]
fn recordings_beyond_the_limits_are_refused_with_the_limit() {
    let huge = refusal(b"a terabyte", || recording::open(&Huge, "x.sigmf-meta", &Options::default()));
    assert!(huge.contains("limit of 256 MiB"), "{huge}");
    let crowded = METADATA.replace("\"captures\": [", &format!("\"captures\": [{}", "{},".repeat(2_000_000)));
    let named = METADATA.replace("UE1", &"x".repeat(201));
    let many_files = archive([("x", &[][..]); 1001]);
    for (name, bytes, cause) in [
        ("x.sigmf-meta", crowded.as_bytes(), "limit of 2000000"),
        ("x.sigmf-meta", named.as_bytes(), "limit is 200"),
        ("x.sigmf", &many_files, "limit of 1000 files"),
    ] {
        let message = refusal(bytes, || labels(&[(name, bytes), ("x.sigmf-data", &[])]));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn any_rate_that_is_accepted_is_a_positive_number() {
    let random = &mut Random::new(5, 0);
    let damaged = (0..2000).map(|_| String::from_utf8_lossy(&damage(b"3602.25e6", random)).into_owned());
    let odd = EXTREMES.into_iter().chain(["", "inf", "1e999", "1e-999"]).map(String::from);
    let accepted: Vec<f64> = damaged.chain(odd).filter_map(|text| parse_hertz(&text).ok()).collect();
    assert!(accepted.len() > 100 && accepted.iter().all(|hz| hz.is_finite() && *hz > 0.0));
    assert_eq!(parse_hertz("3602.25e6").unwrap(), 3_602_250_000.0);
}

#[test]
fn any_datatype_that_is_accepted_turns_any_bytes_into_numbers_or_an_error() {
    let random = &mut Random::new(6, 0);
    for name in ["ci8", "cu8", "ci16_le", "cu16_be", "ci32_be", "cu32_le", "cf32_le", "cf32_be", "cf64_le", "cf64_be"] {
        survive(name.as_bytes(), 600, |name| String::from_utf8_lossy(name).parse::<Datatype>().is_ok());
        let datatype: Datatype = name.parse().unwrap();
        assert_eq!(datatype.to_string().parse::<Datatype>().unwrap(), datatype);
        for _ in 0..300 {
            let count = random.below(40);
            let byte = |_| [0, 0, 0x3f, 0x7f, 0x80, 0xff, random.below(256) as u8][random.below(7)];
            let (bytes, mut samples) = (Vec::from_iter((0..count * datatype.sample_bytes()).map(byte)), Vec::new());
            if calmly(&bytes, || datatype.decode(&bytes, 0, &mut samples)).is_ok() {
                assert!(samples.len() == count && samples.iter().all(|sample| sample.is_finite()), "{name}: {bytes:?}");
            }
        }
    }
}
