//! Cell files, ours and the gNBs' own.

use prachprint_shared::cell::{Cell, Settings};

use crate::test_data;

pub const TOML: &str =
    "format = \"A2\"\nscs_khz = 30\nroot_index = 1\nzero_correlation_zone = 13\nfrequency_hz = 3602250000\n";
pub const OAI: &str = "gNBs = ({ name = \"a # b\"; servingCellConfigCommon = ({
    dl_absoluteFrequencyPointA = 640008; ul_frequencyBand = 78; ul_offstToCarrier = 0;
    initialULBWPlocationAndBandwidth = 28875; initialULBWPsubcarrierSpacing = 1, // ul_frequencyBand = 3
    prach_ConfigurationIndex = 0x62; prach_msg1_FDM = 0; prach_msg1_FrequencyStart = 0 /* RB; */
    zeroCorrelationZoneConfig : 13L; prach_RootSequenceIndex = 001; msg1_SubcarrierSpacing = 1 }) });";
pub const SRSRAN: &str = "cell_cfg:\n  dl_arfcn: 368500\n  band: 3\n  channel_bandwidth_MHz: 20\n  common_scs: 15\n  prach:\n    prach_frequency_start: 8\n";

#[test]
fn each_kind_of_file_gives_its_cell() {
    let from_windows = format!("\u{feff}{}", TOML.replace('\n', "\r\n").replace("A2", "a2"));
    for (name, text) in [("cell.toml", TOML), ("CELL.TOML", &from_windows), ("gnb.conf", OAI)] {
        assert_eq!(Cell::parse(name, text).unwrap(), Cell::reference(), "{name}");
    }
    // The uplink's point A is 1747.5 - 9.54 MHz; then 8 blocks of 180 kHz, and 7 + 419 subcarriers.
    let paired = Cell::parse("gnb.yml", SRSRAN).unwrap();
    assert_eq!((paired.format().name, paired.settings().frequency_hz), ("0", Some(1_739_932_500.0)));
    let open =
        Cell::parse("gnb.yml", &SRSRAN.replace("prach_frequency_start: 8", "").replace("MHz: 20", "MHz: 30")).unwrap();
    assert_eq!([open.settings().frequency_hz, open.settings().scan_hz], [None, Some(1_742_500_000.0)]);
}

#[test]
fn a_wrong_value_is_named_with_what_is_allowed() {
    for (from, to, cause) in [
        ("\"A2\"", "\"A2/B3\"", "A1/B1, A2/B2"),
        ("30", "20", "15, 30, 60 or 120"),
        ("root_index = 1", "root_index = 138", "0 to 137"),
        ("= 13\n", "= 16\n", "0 to 15"),
        ("3602250000", "3602.25", "in hertz"),
        ("frequency_hz", "frequncy_hz", "unknown field `frequncy_hz`"),
    ] {
        let message = format!("{:#}", Cell::parse("cell.toml", &TOML.replace(from, to)).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
    assert!(
        Cell::parse("gnb.conf", &format!("{OAI} prach_msg1_FDM = 1")).unwrap_err().to_string().contains("both 0 and 1")
    );
}

#[test]
fn stock_gnb_files_are_read_as_they_are() {
    let folder = test_data!().join("gnb-configs");
    let read = |name: &str| Cell::parse(name, &std::fs::read_to_string(folder.join(name)).unwrap()).unwrap();
    assert_eq!(read("gnb.sa.band78.fr1.106PRB.usrpb210.conf"), Cell::reference());
    let b4 = |frequency_hz| Settings {
        format: "B4".into(),
        zero_correlation_zone: 0,
        frequency_hz,
        scan_hz: frequency_hz.is_none().then_some(3_489_420_000.0),
        ..Settings::reference()
    };
    assert_eq!(read("gnb_rf_b200_tdd_n78_20mhz.yml").settings(), &b4(None));
    assert_eq!(read("gnb_ru_rpqn4800e_tdd_n78_20mhz_2x2.yml").settings(), &b4(Some(3597.27e6)));
}
