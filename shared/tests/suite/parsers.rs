//! Seeded damage to each kind of input must give a value or an error, and soon: never a panic.

mod cells;
mod models;
mod recordings;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use prachprint_shared::random::Random;

/// Far more than any input needs, even on a busy machine. What is quadratic in a limit takes minutes.
const PATIENCE: Duration = Duration::from_secs(10);

#[rustfmt::skip]
const EXTREMES: [&str; 24] = [
    "0", "1", "2", "-1", "63", "64", "255", "256", "0.5", "-0.0", "1e-320", "1e-30", "1e9", "3e38", "-3e38", "1e308",
    "4294967295", "4294967296", "8999999999999999", "18446744073709551615", "nan", "null", "[]", "\"\"",
];

/// Runs `read`, and names `input` if it panics or is slow.
fn calmly<T>(input: &[u8], read: impl FnOnce() -> T) -> T {
    let shown = || String::from_utf8_lossy(&input[..input.len().min(2000)]).into_owned();
    let started = Instant::now();
    let value = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| panic!("panicked on {:?}", shown()));
    assert!(started.elapsed() < PATIENCE, "took {:?} on {:?}", started.elapsed(), shown());
    value
}

/// The message with which `read` refuses `input`.
fn refusal<T>(input: &[u8], read: impl FnOnce() -> anyhow::Result<T>) -> String {
    format!("{:#}", calmly(input, read).err().expect("the input is refused"))
}

/// One to three changes: to a byte, or of a whole number for an extreme one.
fn damage(original: &[u8], random: &mut Random) -> Vec<u8> {
    const INSERTS: [&[u8]; 10] = [b"9", b"-", b"\"", b"99999999999", b"0", b"e9", b"/*", b"\xe9\x9b\xbb", b"[", b"\n"];
    let in_number = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
    let mut bytes = original.to_vec();
    for _ in 0..[1, 1, 2, 3][random.below(4)] {
        if bytes.is_empty() {
            break;
        }
        let at = random.below(bytes.len());
        match random.below(10) {
            0 => bytes.truncate(at),
            1 => bytes[at] = b'0' + random.below(10) as u8,
            2 => bytes[at] = random.below(256) as u8,
            3 => drop(bytes.splice(at..at, INSERTS[random.below(INSERTS.len())].iter().copied())),
            4 => drop(bytes.drain(at..(at + random.below(30)).min(bytes.len()))),
            _ => {
                let Some(digit) = (at..bytes.len()).find(|&index| bytes[index].is_ascii_digit()) else { continue };
                let start = digit - bytes[..digit].iter().rev().take_while(|byte| in_number(byte)).count();
                let end = digit + bytes[digit..].iter().take_while(|byte| in_number(byte)).count();
                bytes.splice(start..end, EXTREMES[random.below(EXTREMES.len())].bytes());
            }
        }
    }
    bytes
}

/// Damages `original` in many ways. Some must be refused, and some must not.
fn survive(original: &[u8], tries: usize, mut accepts: impl FnMut(&[u8]) -> bool) {
    assert!(accepts(original));
    let random = &mut Random::new(1, 0);
    let accepted =
        (0..tries).map(|_| damage(original, random)).filter(|bytes| calmly(bytes, || accepts(bytes))).count();
    assert!(0 < accepted && accepted < tries, "{accepted} of {tries}");
}
