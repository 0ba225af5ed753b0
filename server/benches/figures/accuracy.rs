//! Identification, on recordings from another simulator.

use crate::program::Folder;

pub fn run() {
    let Some(data) = std::env::var_os("PRACHPRINT_TEST_DATA") else {
        return println!("skipped: PRACHPRINT_TEST_DATA is not set");
    };
    let folder = Folder::new();
    std::os::unix::fs::symlink(std::path::Path::new(&data).join("recordings"), folder.path("in")).unwrap();
    for rest in [
        "--train in/enrol --test in/later in/strangers --experiment train-test,snr,calibration",
        "--train in/enrol --test in/later --experiment snr --fuse 5",
        "--train in/enrol --test in/moved",
        "--train in/enrol --test in/nlos",
        "--train in/enrol --test in/later in/strangers --per-device 20",
        "--train in/enrol --test in/moved --per-device 20",
        "--train in/enrol --test in/nlos --per-device 20",
        "--train in/p20-train --test in/p20-test --method default,dctf-index-sc,dctf-index-mc",
    ] {
        println!("\nevaluate {rest}{}", folder.run(&format!("evaluate {rest}")).out);
    }
}
