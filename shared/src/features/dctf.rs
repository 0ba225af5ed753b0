//! Differential constellation trace figures (Fu, Dong, Yin and Peng, Entropy 26(1):38, 2024).

use std::ops::Range;

use crate::{
    align::Aligned,
    dsp::{Sample, multiply_conj, rounded, simd::with_simd},
};

/// An image has this many cells each way; row 0 is the highest imaginary part.
pub const SIDE: usize = 65;
pub const PIXELS: usize = SIDE * SIDE;
/// An image spans this much of the complex plane, each way from 0.
pub const SPAN: f32 = 1.25;
/// The figures are drawn from this many times the clip's samples.
pub const OVERSAMPLING: usize = 2;
/// "One symbol": the nearest to one Zadoff-Chu element.
const LAG: usize = 4;
const TRANSIENT_S: f64 = 10e-6;

/// Which samples of a burst an image counts.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Whole,
    TurnOn,
    Steady,
    TurnOff,
}

impl Part {
    pub const THREE: [Part; 3] = [Part::TurnOn, Part::Steady, Part::TurnOff];

    fn range(self, aligned: &Aligned) -> Range<usize> {
        let transient = aligned.grid.samples(TRANSIENT_S).max(32).min(aligned.span.len() / 4);
        // A little beyond the ideal edges, since a handset's own are early or late.
        let (start, end) = (aligned.span.start - transient / 8, aligned.span.end + transient / 8);
        let range = match self {
            Part::Whole => start..end,
            Part::TurnOn => start..start + transient,
            Part::Steady => start + transient..end - transient,
            Part::TurnOff => end - transient..end,
        };
        OVERSAMPLING * range.start..OVERSAMPLING * range.end
    }

    /// The figure of this part of `samples`, which are `aligned`'s, equalised or ideal. The fullest cell is 255.
    pub fn image(self, aligned: &Aligned, samples: &[Sample]) -> Vec<u8> {
        let samples = &samples[self.range(aligned)];
        let mut differences = samples[..samples.len() - LAG].to_vec();
        multiply_conj(&mut differences, &samples[LAG..]);
        let mut counts = vec![0u32; PIXELS];
        let place = |value: f32| (value + SPAN) * (SIDE as f32 / (2.0 * SPAN));
        for difference in differences {
            let (row, column) = (place(-difference.im), place(difference.re));
            if [row, column].iter().all(|place| (0.0..SIDE as f32).contains(place)) {
                counts[row as i32 as usize * SIDE + column as i32 as usize] += 1;
            }
        }
        let mut image = vec![0; PIXELS];
        with_simd!(_simd => {
            let scale = 255.0 / counts.iter().fold(1, |most, count| most.max(*count)) as f32;
            image.iter_mut().zip(&counts).for_each(|(pixel, count)| *pixel = rounded(count.cast_signed() as f32 * scale) as u8);
        });
        image
    }
}
