//! `scan`, as a user with no cell file runs it.

use crate::program::Folder;

#[test]
fn the_cell_that_is_found_gives_the_same_bursts_as_the_real_one() {
    let folder = Folder::new();
    let unplaced = "format = \"B4\"\nscs_khz = 30\nroot_index = 50\nzero_correlation_zone = 11\n";
    folder.write("unplaced.toml", unplaced);
    folder.write("real.toml", format!("{unplaced}frequency_hz = 3.5e9\n"));
    folder.run("simulate --cell real.toml --out air --seconds 0.25 --load 400 --center 3504e6 --offset-hz 9e3");
    let preambles = |cell: &str| -> Vec<_> {
        folder
            .run(&format!("detect air --json --cell {cell}"))
            .json()
            .iter()
            .map(|line| line["preamble"].clone())
            .collect()
    };

    let printed = folder.run("scan air --out found.toml").out;
    assert!(printed.contains("simulated bursts") && printed.as_bytes() == folder.read("found.toml"), "{printed}");
    let completed = folder.run("scan air --cell unplaced.toml --out placed.toml --json").json();
    assert!(completed.len() == 1 && completed[0]["contradictions"] == serde_json::json!([]), "{completed:?}");
    let real = preambles("real.toml");
    assert!(real.len() > 30 && preambles("found.toml") == real && preambles("placed.toml") == real, "{printed}");

    folder.replace("real.toml", "B4", "A2");
    let contradicted = folder.run("scan air --cell real.toml");
    assert!(contradicted.err.contains("look like format B4") && contradicted.out.contains("format = \"A2\""));
}

#[test]
fn no_prach_is_advice_and_not_a_failure() {
    let folder = Folder::new();
    folder.write("quiet.iq", vec![0; 80_000]);
    folder.write("cell.toml", "kept");
    let ran = folder.run("scan quiet.iq --rate 10e6 --datatype ci16_le --out cell.toml");
    assert!(ran.out == "no PRACH found\n" && ran.err.contains("flight mode"), "{}", ran.err);
    assert_eq!(folder.read("cell.toml"), b"kept");
    let lines = folder.run("scan quiet.iq --rate 10e6 --datatype ci16_le --json").json();
    assert!(lines[0]["cell"].is_null() && lines[0]["bursts"] == 0);
    folder.refuse("scan quiet.iq --rate 1e5 --datatype ci16_le", &["cannot hold any PRACH"]);
    folder.refuse("scan quiet.iq --rate 10e6 --datatype ci16_le --out cell.yml", &["must end in .toml"]);
}
