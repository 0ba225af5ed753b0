//! Some tests check against other people's data, which is not in this repository.

/// The folder of outside data. Without it, the calling test says that it is skipped, and returns.
#[macro_export]
macro_rules! test_data {
    () => {
        match std::env::var_os("PRACHPRINT_TEST_DATA") {
            Some(folder) => std::path::PathBuf::from(folder),
            None => {
                use std::io::Write;
                let test = std::thread::current().name().unwrap_or_default().to_owned();
                return writeln!(std::io::stderr(), "skipped {test}: PRACHPRINT_TEST_DATA is not set").unwrap();
            }
        }
    };
}
