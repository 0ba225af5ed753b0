//! Times are seconds since 1970, in UTC.

use chrono::{DateTime, SecondsFormat};

pub const DAY_S: f64 = 86_400.0;

pub fn now_s() -> f64 {
    web_time::SystemTime::now().duration_since(web_time::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

pub fn rfc3339(time_s: f64) -> String {
    let time = DateTime::from_timestamp_micros((time_s * 1e6).round() as i64).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Micros, true)
}

/// Reads a time as 2027-01-02T10:15:04.120031Z. One with no zone is in UTC.
pub fn parse(text: &str) -> Option<f64> {
    let time = text.parse::<DateTime<chrono::Utc>>().or_else(|_| format!("{text}Z").parse()).ok()?;
    Some(time.timestamp_micros() as f64 / 1e6)
}

/// As 2027-01-02 10:15:04.120.
pub fn readable(time_s: f64) -> String {
    rfc3339(time_s).replace('T', " ").chars().take(23).collect()
}

/// Days since 1970.
pub fn day(time_s: f64) -> i64 {
    (time_s / DAY_S).floor() as i64
}

/// As 2027-01-02.
pub fn date(day: i64) -> String {
    rfc3339(day as f64 * DAY_S).split('T').next().unwrap_or_default().to_owned()
}
