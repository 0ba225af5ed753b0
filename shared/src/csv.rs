//! CSV that spreadsheets open as it was meant.

/// Users' text, kept from being read as a formula.
pub fn text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}") } else { text.into() }
}

/// Begins with a byte order mark, without which Excel misreads every script but Latin.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = ::csv::Writer::from_writer(Vec::from("\u{feff}"));
    let written =
        writer.write_record(header).and_then(|()| rows.into_iter().try_for_each(|row| writer.write_record(row)));
    written.expect("rows are as long as the header");
    String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("the fields are text")
}
