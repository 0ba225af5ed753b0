//! SigMF's complex sample types, and their conversion to samples whose full scale is 1.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result, bail, ensure};

use crate::dsp::{Sample, simd::with_simd};

/// No radio writes floats this large; bytes of another type, read as floats, soon do.
const PLAUSIBLE_LIMIT: f32 = 1e12;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

const NUMBERS: [(&str, Number, usize); 8] = [
    ("i8", Number::I8, 1),
    ("u8", Number::U8, 1),
    ("i16", Number::I16, 2),
    ("u16", Number::U16, 2),
    ("i32", Number::I32, 4),
    ("u32", Number::U32, 4),
    ("f32", Number::F32, 4),
    ("f64", Number::F64, 8),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Datatype {
    number: Number,
    big_endian: bool,
}

impl Datatype {
    pub fn sample_bytes(self) -> usize {
        2 * NUMBERS[self.number as usize].2
    }

    /// Converts whole samples into `samples`. `first_sample` is only for messages.
    pub fn decode(self, bytes: &[u8], first_sample: u64, samples: &mut Vec<Sample>) -> Result<()> {
        samples.resize(bytes.len() / self.sample_bytes(), Sample::ZERO);
        let values: &mut [f32] = bytemuck::cast_slice_mut(samples);
        with_simd!(_simd => convert(self, bytes, values));
        if !matches!(self.number, Number::F32 | Number::F64) {
            return Ok(());
        }
        let all_plausible =
            |values: &[f32]| values.iter().fold(true, |all, value| all & (value.abs() < PLAUSIBLE_LIMIT));
        // The low half of a double is either arbitrary bits or, for a round number, all zeros.
        let low_halves = values.iter().skip(usize::from(self.big_endian)).step_by(2);
        let half_blank = low_halves.clone().all(|&half| half == 0.0) && values.iter().any(|&value| value != 0.0);
        if all_plausible(values) && !half_blank {
            return Ok(());
        }
        if self.number == Number::F32 {
            let doubles = Self { number: Number::F64, ..self };
            let mut reread = vec![0.0; values.len() / 2];
            convert(doubles, bytes, &mut reread);
            let signal_like =
                all_plausible(&reread) && reread.iter().filter(|value| value.abs() > 1e-9).count() > reread.len() / 2;
            let has_nan_only =
                values.iter().all(|value| value.is_nan() || value.is_infinite() || value.abs() < PLAUSIBLE_LIMIT);
            ensure!(
                !signal_like || (has_nan_only && !half_blank),
                "the samples are labelled {self}, but look like {doubles}: correct the datatype"
            );
        }
        let Some(index) = values.iter().position(|value| !all_plausible(&[*value])) else { return Ok(()) };
        bail!(
            "sample {} is {:e}, which no radio records: the file is damaged, or its datatype is not {self}",
            first_sample + index as u64 / 2,
            values[index]
        )
    }
}

#[inline(always)]
fn convert(datatype: Datatype, bytes: &[u8], values: &mut [f32]) {
    macro_rules! each {
        ($number:ty, $zero:expr, $full_scale:expr) => {{
            let pairs = values.iter_mut().zip(bytes.as_chunks().0);
            let scaled = |number: $number| (number as f32 - $zero) / $full_scale;
            if datatype.big_endian {
                pairs.for_each(|(value, bytes)| *value = scaled(<$number>::from_be_bytes(*bytes)));
            } else {
                pairs.for_each(|(value, bytes)| *value = scaled(<$number>::from_le_bytes(*bytes)));
            }
        }};
    }
    match datatype.number {
        Number::I8 => each!(i8, 0.0, 128.0),
        Number::U8 => each!(u8, 128.0, 128.0),
        Number::I16 => each!(i16, 0.0, 32_768.0),
        Number::U16 => each!(u16, 32_768.0, 32_768.0),
        Number::I32 => each!(i32, 0.0, 2_147_483_648.0),
        Number::U32 => {
            // Taking the midpoint away first keeps the low bits of a small signal.
            let read = if datatype.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            for (value, bytes) in values.iter_mut().zip(bytes.as_chunks().0) {
                *value = (read(*bytes) ^ (1 << 31)).cast_signed() as f32 / 2_147_483_648.0;
            }
        }
        Number::F32 => each!(f32, 0.0, 1.0),
        Number::F64 => each!(f64, 0.0, 1.0),
    }
}

impl FromStr for Datatype {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let lower = name.trim().to_ascii_lowercase();
        let (kind, order) = lower.split_once('_').unwrap_or((&lower, "le"));
        ensure!(
            !kind.starts_with('r'),
            "the datatype {name} is real-valued, and a PRACH needs I and Q: record complex samples, such as ci16_le"
        );
        let (_, number, _) = NUMBERS
            .iter()
            .find(|(number, ..)| kind.strip_prefix('c') == Some(number) && matches!(order, "le" | "be"))
            .with_context(|| {
                format!("{name:?} is not a SigMF datatype, such as ci8, cu8, ci16_le, ci32_be or cf32_le")
            })?;
        Ok(Self { number: *number, big_endian: order == "be" })
    }
}

impl fmt::Display for Datatype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (number, _, bytes) = NUMBERS[self.number as usize];
        write!(
            f,
            "c{number}{}",
            if bytes == 1 {
                ""
            } else if self.big_endian {
                "_be"
            } else {
                "_le"
            }
        )
    }
}
