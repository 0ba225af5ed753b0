//! Recordings as users have them, including the file cases of the field reports.

use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{program::Folder, test_data};

/// Three bursts, as 8-bit values, so that every datatype holds them exactly.
struct Recorded {
    folder: Folder,
    values: Vec<i8>,
    expected: Vec<Value>,
}

impl Recorded {
    fn new() -> Self {
        let folder = Folder::new();
        folder.run("simulate --out made --handsets 3 --bursts 1");
        let values = folder
            .read("made.sigmf-data")
            .as_chunks()
            .0
            .iter()
            .map(|bytes| (i16::from_le_bytes(*bytes) >> 6) as i8)
            .collect();
        let mut recorded = Self { folder, values, expected: Vec::new() };
        recorded.write("plain", &recorded.bytes(), &json!({ "core:datatype": "ci8" }), &json!([]));
        recorded.expected = recorded.detect("plain");
        assert_eq!(recorded.expected.len(), 3);
        recorded
    }

    fn bytes(&self) -> Vec<u8> {
        self.encoded(|value| value.to_le_bytes())
    }

    fn encoded<const N: usize>(&self, encode: impl Fn(i8) -> [u8; N]) -> Vec<u8> {
        self.values.iter().flat_map(|value| encode(*value)).collect()
    }

    fn write(&self, name: &str, data: &[u8], global: &Value, captures: &Value) {
        let mut metadata = json!({ "global": { "core:sample_rate": 20e6 }, "captures": captures });
        global.as_object().unwrap().iter().for_each(|(key, value)| metadata["global"][key] = value.clone());
        self.folder.write(&format!("{name}.sigmf-meta"), metadata.to_string());
        self.folder.write(&format!("{name}.sigmf-data"), data);
    }

    fn detect(&self, arguments: &str) -> Vec<Value> {
        self.folder.run(&format!("detect {arguments} --json")).json()
    }

    fn assert_same(&self, found: &[Value], what: &str) {
        assert_eq!(found.len(), self.expected.len(), "{what}");
        for (found, expected) in found.iter().zip(&self.expected) {
            let near = |key: &str, within: f64| {
                (found[key].as_f64().unwrap() - expected[key].as_f64().unwrap()).abs() <= within
            };
            assert!(
                near("preamble", 0.0) && near("sample", 0.05) && near("cfo_hz", 5.0) && near("snr_db", 0.5),
                "{what}: {found} is not {expected}"
            );
        }
    }
}

#[test]
fn every_datatype_gives_the_same_bursts() {
    let recorded = Recorded::new();
    let mut encodings = vec![("cu8".to_owned(), recorded.encoded(|value| [value.cast_unsigned() ^ 0x80]))];
    for (name, width, little) in [
        ("ci16", 2, recorded.encoded(|value| (i16::from(value) << 4).to_le_bytes())),
        ("cu16", 2, recorded.encoded(|value| (i16::from(value).cast_unsigned() ^ 0x8000).to_le_bytes())),
        ("ci32", 4, recorded.encoded(|value| (i32::from(value) << 16).to_le_bytes())),
        ("cu32", 4, recorded.encoded(|value| (i32::from(value).cast_unsigned() ^ 1 << 31).to_le_bytes())),
        ("cf32", 4, recorded.encoded(|value| (f32::from(value) * 1e-9).to_le_bytes())),
        ("cf64", 8, recorded.encoded(|value| (f64::from(value) * 3e7).to_le_bytes())),
    ] {
        encodings.push((
            format!("{name}_be"),
            little.chunks(width).flat_map(|number| number.iter().rev()).copied().collect(),
        ));
        encodings.push((format!("{name}_le"), little));
    }
    for (datatype, data) in encodings {
        recorded.write("other", &data, &json!({ "core:datatype": datatype }), &json!([]));
        recorded.assert_same(&recorded.detect("other.sigmf-data"), &datatype);
    }
}

#[test]
fn every_layout_gives_the_same_bursts() {
    let recorded = Recorded::new();
    let (folder, bytes) = (&recorded.folder, recorded.bytes());
    let third = bytes.len() / 3;

    folder.write("framed.bin", [&[7; 5], &bytes[..third], &[9; 3], &bytes[third..], &[1; 11]].concat());
    let global =
        json!({ "core:datatype": "ci8", "core:dataset": "framed.bin", "core:offset": 1000, "core:trailing_bytes": 11 });
    let captures = json!([{ "core:sample_start": 1e3, "core:header_bytes": 5 }, { "core:sample_start": 1000 + third / 2, "core:header_bytes": 3 }]);
    recorded.write("framed", &[], &global, &captures);
    recorded.assert_same(&recorded.detect("framed.sigmf-meta"), "headers");

    let interleaved: Vec<u8> = bytes.chunks(2).flat_map(|sample| [0, 0, sample[1], sample[0], 0, 0]).collect();
    recorded.write("three", &interleaved, &json!({ "core:datatype": "ci8", "core:num_channels": 3 }), &json!([]));
    recorded.assert_same(&recorded.detect("three --channel 1 --swap-iq"), "a channel, swapped");
    folder.refuse("detect three --channel 3", &["0 to 2"]);

    let mut archive = tar::Builder::new(File::create(folder.path("all.sigmf")).unwrap());
    ["plain.sigmf-data", "plain.sigmf-meta"]
        .iter()
        .for_each(|name| archive.append_path_with_name(folder.path(name), format!("plain/{name}")).unwrap());
    archive.finish().unwrap();
    recorded.assert_same(&recorded.detect("all.sigmf"), "an archive");

    folder.write("samples.iq", &bytes);
    recorded.assert_same(&recorded.detect("samples.iq --rate 20e6 --datatype ci8 --center 3602.25e6"), "raw");
    let piped = folder
        .command("detect - --rate 20e6 --datatype ci8 --json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    bytes.chunks(333).for_each(|piece| piped.stdin.as_ref().unwrap().write_all(piece).unwrap());
    let lines = piped.wait_with_output().unwrap().stdout;
    recorded
        .assert_same(&serde_json::Deserializer::from_slice(&lines).into_iter().flatten().collect::<Vec<_>>(), "a pipe");
}

#[test]
fn a_file_that_cannot_serve_gets_its_cause() {
    let recorded = Recorded::new();
    let refused = |data: &[u8], global: Value, captures: Value, causes: &[&str]| {
        recorded.write("bad", data, &global, &captures);
        recorded.folder.refuse("detect bad.sigmf-meta", causes);
    };
    for scale in [1.0 / 128.0, 1.0 / 127.3] {
        let doubles = recorded.encoded(|value| (f64::from(value) * scale).to_le_bytes());
        refused(&doubles, json!({ "core:datatype": "cf32_le" }), json!([]), &["look like cf64_le"]);
    }
    let mut floats = recorded.encoded(|value| f32::from(value).to_le_bytes());
    floats[8000..8004].copy_from_slice(&f32::NAN.to_le_bytes());
    refused(&floats, json!({ "core:datatype": "cf32_le" }), json!([]), &["sample 1000 is NaN"]);
    refused(&[], json!({ "core:datatype": "ci8", "core:sample_rate": null }), json!([]), &["no sample rate", "--rate"]);
    refused(&[], json!({ "core:datatype": "ci8", "core:sample_rate": 2e6 }), json!([]), &["2 MS/s", "4.17 MHz"]);
    refused(&[], json!({ "core:datatype": "ri16_le" }), json!([]), &["real-valued"]);
    refused(&[], json!({ "core:datatype": "ci8", "core:dataset": "../other" }), json!([]), &["beside the metadata"]);
    refused(
        &[],
        json!({ "core:datatype": "ci8" }),
        json!([{ "core:frequency": 3619.2e6 }]),
        &["outside the recorded band", "3602.250 MHz"],
    );
    recorded.folder.write("samples.iq", [0; 8]);
    recorded.folder.refuse("detect samples.iq", &["--rate and --datatype"]);
    recorded.folder.refuse("detect absent.sigmf-meta", &["cannot open absent.sigmf-meta"]);
}

#[test]
fn a_cut_file_gives_what_it_holds_with_a_warning() {
    let Recorded { folder, .. } = Recorded::new();
    let data = folder.read("made.sigmf-data");
    for (bytes, bursts, warning) in
        [(0, 0, "no samples"), (4096, 0, "cut short"), (data.len() * 2 / 3 + 401, 2, "cut short")]
    {
        folder.write("made.sigmf-data", &data[..bytes]);
        let ran = folder.run("detect made --json");
        assert!(ran.json().len() == bursts && ran.err.contains(warning), "{bytes} bytes: {}", ran.err);
    }
}

#[test]
fn written_bursts_open_again_with_their_labels_and_three_distinct_times() {
    let found = Recorded::new().detect("made.sigmf-meta");
    let summary: Vec<String> = found
        .iter()
        .map(|line| format!("{} {} {}", line["label"], &line["time"].as_str().unwrap()[..10], line["simulated"]))
        .collect();
    assert_eq!(summary, ["\"UE1\" 2026-01-05 true", "\"UE2\" 2026-01-06 true", "\"UE3\" 2026-01-07 true"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_sparse_17_gib_file_is_read_in_flat_memory() {
    let recorded = Recorded::new();
    let mut file = File::create(recorded.folder.path("sparse")).unwrap();
    file.seek(SeekFrom::Start(17 << 30)).unwrap();
    file.write_all(&recorded.encoded(|value| f64::from(value).to_le_bytes())).unwrap();
    let mut child = recorded
        .folder
        .command("detect sparse --rate 20e6 --datatype cf64_le --json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut peak_kib = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak_kib = status
            .split("VmHWM:")
            .nth(1)
            .and_then(|rest| rest.split_whitespace().next()?.parse().ok())
            .unwrap_or(peak_kib);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    let lines = child.wait_with_output().unwrap().stdout;
    let mut found: Vec<Value> = serde_json::Deserializer::from_slice(&lines).into_iter().flatten().collect();
    found.iter_mut().for_each(|line| line["sample"] = (line["sample"].as_f64().unwrap() - (17u64 << 26) as f64).into());
    assert_eq!(
        found.iter().map(|line| &line["preamble"]).collect::<Vec<_>>(),
        recorded.expected.iter().map(|line| &line["preamble"]).collect::<Vec<_>>()
    );
    assert!((found[2]["sample"].as_f64().unwrap() - recorded.expected[2]["sample"].as_f64().unwrap()).abs() < 1.0);
    assert!((1..50_000).contains(&peak_kib), "{peak_kib} KiB");
}

#[test]
fn public_sigmf_files_are_read_or_refused_for_a_real_reason() {
    let (public, folder) = (test_data!().join("sigmf"), Folder::new());
    std::os::unix::fs::symlink(public, folder.path("public")).unwrap();
    folder.write("cell.toml", "format = 0\nroot_index = 0\nzero_correlation_zone = 1");
    for name in ["estevez/V16-beacon-NB-IoT-uplink", "iqengine/0x0", "iqengine/0x1", "iqforge/bpsk_01"] {
        assert_eq!(
            folder.run(&format!("detect public/{name}.sigmf-meta --cell cell.toml --rate 2e6")).out,
            "",
            "{name}"
        );
    }
    for (name, cause) in [
        ("sigmf-logo/sigmf_logo", "real-valued"),
        ("fsdr-blocks/index", "collection"),
        ("libsigmf/example2", "without samples"),
    ] {
        folder.refuse(&format!("detect public/{name}.sigmf-meta --rate 20e6"), &[cause]);
    }
}
