//! Cell files as text: each kind is read, and TOML is written.

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::{Cell, MAX_FILE_BYTES, Settings, oai, srsran};

/// An error keeps this many characters at each end.
const MESSAGE_END_CHARS: usize = 300;

pub fn read(file_name: &str, text: &str) -> Result<Cell> {
    ensure!(text.len() as u64 <= MAX_FILE_BYTES, "it is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
    let text = text.trim_start_matches('\u{feff}');
    let settings = match file_name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "toml" => toml::from_str(text).map_err(Error::from),
        "conf" => oai::settings(text),
        "yml" | "yaml" => srsran::settings(text),
        _ => bail!("a cell file's name must end in .toml, .conf (OpenAirInterface) or .yml (srsRAN)"),
    };
    settings.and_then(Cell::try_from).map_err(shortened)
}

/// Errors quote the line or the value at fault, which can be the whole file.
fn shortened(error: Error) -> Error {
    let message: Vec<char> = format!("{error:#}").chars().collect();
    if message.len() <= 3 * MESSAGE_END_CHARS {
        return error;
    }
    let (start, end) = (&message[..MESSAGE_END_CHARS], &message[message.len() - MESSAGE_END_CHARS..]);
    anyhow!("{} ... {}", String::from_iter(start), String::from_iter(end))
}

pub fn toml_text(settings: &Settings) -> String {
    let Settings { format, scs_khz, root_index, zero_correlation_zone, restricted_set, fdm, frequency_hz, scan_hz } =
        settings;
    let number = |key: &str, value: &Option<f64>| value.map_or(String::new(), |value| format!("{key} = {value}\n"));
    let set = toml::Value::try_from(restricted_set).expect("a restricted set is a string");
    format!(
        "format = \"{format}\"\n{}root_index = {root_index}\nzero_correlation_zone = \
         {zero_correlation_zone}\nrestricted_set = {set}\nfdm = {fdm}\n{}",
        number("scs_khz", scs_khz),
        number("frequency_hz", frequency_hz) + &number("scan_hz", scan_hz)
    )
}
