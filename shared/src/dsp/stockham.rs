//! An FFT on vectors of four, for the browser, where it takes under half of RustFFT's time on a clip's lengths.
//!
//! Real and imaginary parts are kept apart, so that only the first and last passes shuffle anything.

use std::{
    f64::consts::TAU,
    ops::{Add, Mul, Sub},
};

use fearless_simd::f32x4;

use super::{Sample, phasor, simd::*};

/// Four real parts, then their imaginary parts.
type Block = [[f32; 4]; 2];

pub struct Stockham {
    /// Each pass's radix and twiddle factors. The first has radix 4.
    passes: Vec<(usize, Vec<Block>)>,
    buffers: [Vec<Block>; 2],
}

impl Stockham {
    /// `None` unless `len` is a multiple of 16 whose only factors are 2, 3 and 5.
    pub fn new(len: usize) -> Option<Self> {
        if len == 0 || !len.is_multiple_of(16) {
            return None;
        }
        let (mut passes, mut left) = (Vec::new(), len);
        while left > 1 {
            let radix = [4, 2, 3, 5].into_iter().find(|radix| left.is_multiple_of(*radix))?;
            // The first pass has four butterflies in a vector; later ones have one butterfly of four transforms.
            let (step, spread) = if passes.is_empty() { (4, 1) } else { (1, 0) };
            let factors = |first: usize, output: usize| -> Block {
                let turns =
                    [0, 1, 2, 3].map(|lane| phasor(-TAU * ((first + lane * spread) * output) as f64 / left as f64));
                [turns.map(|turn| turn.re), turns.map(|turn| turn.im)]
            };
            let butterflies = (0..left / radix).step_by(step);
            passes.push((radix, butterflies.flat_map(|first| (0..radix).map(move |k| factors(first, k))).collect()));
            left /= radix;
        }
        Some(Self { passes, buffers: [(); 2].map(|()| vec![Block::default(); len / 4]) })
    }

    /// In place and unscaled.
    pub fn transform(&mut self, samples: &mut [Sample], is_inverse: bool) {
        let samples: &mut [Block] = bytemuck::cast_slice_mut(samples);
        let [from, to] = &mut self.buffers;
        let (mut from, mut to) = (&mut from[..], &mut to[..]);
        with_simd!(simd => {
            first_pass(simd, samples, &self.passes[0].1, from, is_inverse);
            for (index, (radix, twiddles)) in self.passes.iter().enumerate().skip(1) {
                let last = (index + 1 == self.passes.len()).then_some(is_inverse);
                let target = if last.is_some() { &mut *samples } else { &mut *to };
                match radix {
                    2 => pass::<_, 2>(simd, from, twiddles, target, last),
                    3 => pass::<_, 3>(simd, from, twiddles, target, last),
                    4 => pass::<_, 4>(simd, from, twiddles, target, last),
                    _ => pass::<_, 5>(simd, from, twiddles, target, last),
                }
                std::mem::swap(&mut from, &mut to);
            }
        });
    }
}

/// Swapping real and imaginary parts, before and after, turns the transform into its inverse.
#[inline(always)]
fn first_pass<S: Simd>(simd: S, samples: &[Block], twiddles: &[Block], to: &mut [Block], is_inverse: bool) {
    let inputs = parts::<4>(samples);
    for (index, (to, twiddles)) in to.as_chunks_mut::<4>().0.iter_mut().zip(twiddles.as_chunks::<4>().0).enumerate() {
        let mut values = [Four::load(simd, &Block::default()); 4];
        for input in 0..4 {
            let Four(low, high) = Four::load(simd, &inputs[input][index]);
            let (real, imaginary) = low.deinterleave(high);
            values[input] = if is_inverse { Four(imaginary, real) } else { Four(real, imaginary) };
        }
        let [a, b, c, d] = twiddled(simd, butterfly(values), twiddles);
        let (real, imaginary) = (transposed([a.0, b.0, c.0, d.0]), transposed([a.1, b.1, c.1, d.1]));
        for output in 0..4 {
            to[output] = Four(real[output], imaginary[output]).block();
        }
    }
}

/// `last` says, for the last pass, whether the transform is an inverse.
#[inline(always)]
fn pass<S: Simd, const RADIX: usize>(
    simd: S,
    from: &[Block],
    twiddles: &[Block],
    to: &mut [Block],
    last: Option<bool>,
) {
    let (inputs, twiddles) = (parts::<RADIX>(from), twiddles.as_chunks::<RADIX>().0);
    let stride = inputs[0].len() / twiddles.len();
    let (mut group, mut place) = (0, 0);
    #[expect(clippy::needless_range_loop, reason = "it indexes each of the inputs, not the list of them")]
    for index in 0..inputs[0].len() {
        let mut values = [Four::load(simd, &Block::default()); RADIX];
        for input in 0..RADIX {
            values[input] = Four::load(simd, &inputs[input][index]);
        }
        values = butterfly(values);
        match last {
            None => values = twiddled(simd, values, &twiddles[group]),
            Some(is_inverse) => {
                for value in &mut values {
                    let (low, high) =
                        if is_inverse { value.1.interleave(value.0) } else { value.0.interleave(value.1) };
                    *value = Four(low, high);
                }
            }
        }
        for output in 0..RADIX {
            to[(group * RADIX + output) * stride + place] = values[output].block();
        }
        (group, place) = if place + 1 == stride { (group + 1, 0) } else { (group, place + 1) };
    }
}

#[inline(always)]
fn parts<const COUNT: usize>(blocks: &[Block]) -> [&[Block]; COUNT] {
    let (len, mut parts) = (blocks.len() / COUNT, [blocks; COUNT]);
    for (index, part) in parts.iter_mut().enumerate() {
        *part = &blocks[index * len..][..len];
    }
    parts
}

#[inline(always)]
fn twiddled<S: Simd, const RADIX: usize>(
    simd: S,
    mut values: [Four<S>; RADIX],
    by: &[Block; RADIX],
) -> [Four<S>; RADIX] {
    for output in 1..RADIX {
        let (Four(a, b), Four(c, d)) = (values[output], Four::load(simd, &by[output]));
        values[output] = Four(a * c - b * d, a * d + b * c);
    }
    values
}

#[inline(always)]
fn butterfly<S: Simd, const RADIX: usize>(mut values: [Four<S>; RADIX]) -> [Four<S>; RADIX] {
    match &mut values[..] {
        [a, b] => (*a, *b) = (*a + *b, *a - *b),
        [a, b, c] => {
            let sum = *b + *c;
            (*a, (*b, *c)) = (*a + sum, (*a - sum * 0.5).each_side((*b - *c) * 0.866_025_4));
        }
        [a, b, c, d] => {
            let (even, odd) = (*a + *c, *b + *d);
            (*a, *c, (*b, *d)) = (even + odd, even - odd, (*a - *c).each_side(*b - *d));
        }
        [a, b, c, d, e] => {
            // Of a fifth of a turn and of two fifths: half the cosines' difference, and the sines.
            let (cosine, sines) = (0.559_017, [0.951_056_5, 0.587_785_24]);
            let (near, far, near_change, far_change) = (*b + *e, *c + *d, *b - *e, *c - *d);
            let (middle, spread) = (*a - (near + far) * 0.25, (near - far) * cosine);
            *a = *a + (near + far);
            (*b, *e) = (middle + spread).each_side(near_change * sines[0] + far_change * sines[1]);
            (*c, *d) = (middle - spread).each_side(near_change * sines[1] - far_change * sines[0]);
        }
        _ => unreachable!("no pass has another radix"),
    }
    values
}

#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}

/// A [`Block`] in registers.
#[derive(Clone, Copy)]
struct Four<S: Simd>(f32x4<S>, f32x4<S>);

impl<S: Simd> Four<S> {
    #[inline(always)]
    fn load(simd: S, [real, imaginary]: &Block) -> Self {
        Self(f32x4::load_array_ref(simd, real), f32x4::load_array_ref(simd, imaginary))
    }

    #[inline(always)]
    fn block(self) -> Block {
        [self.0.to_array(), self.1.to_array()]
    }

    /// `self - j other` and `self + j other`.
    #[inline(always)]
    fn each_side(self, other: Self) -> (Self, Self) {
        (Self(self.0 + other.1, self.1 - other.0), Self(self.0 - other.1, self.1 + other.0))
    }
}

impl<S: Simd> Add for Four<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Four<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Simd> Mul<f32> for Four<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_matches_the_plain_sum_at_every_length_that_it_takes() {
        let random = &mut Random::new(1, 0);
        let plans: Vec<_> = (0..=1600).filter_map(|len| Some((len, Stockham::new(len)?))).collect();
        assert_eq!(plans.len(), 34);
        for (len, mut plan) in plans {
            let samples: Vec<Sample> = (0..len).map(|_| random.complex_normal()).collect();
            let turns: Vec<Sample> = (0..len).map(|n| phasor(TAU * n as f64 / len as f64)).collect();
            for (is_inverse, direction) in [(false, len - 1), (true, 1)] {
                let mut bins = samples.clone();
                plan.transform(&mut bins, is_inverse);
                let plain =
                    |k: usize| (0..len).map(|n| samples[n] * turns[direction * k % len * n % len]).sum::<Sample>();
                assert!((0..len).all(|k| (bins[k] - plain(k)).norm() < 1e-3), "{len}");
            }
        }
    }
}
