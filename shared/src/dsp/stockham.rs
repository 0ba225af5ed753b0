//! An FFT for AVX-512, which RustFFT does not use, and for the browser, where RustFFT shuffles in every product.
//!
//! Real and imaginary parts are kept apart, so that only the first passes and the last shuffle anything.

use std::{
    f64::consts::TAU,
    ops::{Add, Mul, Sub},
};

use super::{Sample, phasor, simd::*};

#[cfg(target_arch = "x86_64")]
type Floats<S> = fearless_simd::f32x16<S>;
#[cfg(not(target_arch = "x86_64"))]
type Floats<S> = fearless_simd::f32x4<S>;

const WIDTH: usize = if cfg!(target_arch = "x86_64") { 16 } else { 4 };
/// After so many passes of radix 4, each lane has a transform of its own.
const SPLITTING_PASSES: usize = WIDTH.ilog(4) as usize;

/// A vector of real parts, then their imaginary parts.
type Block = [[f32; WIDTH]; 2];

pub struct Stockham {
    /// The twiddle factors of the splitting passes, in blocks.
    splitting: [Vec<Line>; SPLITTING_PASSES],
    /// Each later pass's radix and twiddle factors.
    passes: Vec<(usize, Vec<Sample>)>,
}

impl Stockham {
    pub fn suits_processor() -> bool {
        fn lanes<S: Simd>(_: S) -> usize {
            S::f32s::LEN
        }
        cfg!(target_arch = "wasm32") || with_simd!(simd => lanes(simd)) == 16
    }

    /// `None` unless `len` is a multiple of four vectors whose only factors are 2, 3 and 5.
    pub fn new(len: usize) -> Option<Self> {
        if len == 0 || !len.is_multiple_of(4 * WIDTH) {
            return None;
        }
        let turn = |steps: usize, of: usize| phasor(-TAU * steps as f64 / of as f64);
        let splitting = std::array::from_fn(|pass| {
            let transforms = 1 << (2 * pass);
            let block = |first: usize, output: usize| -> Block {
                let turns = std::array::from_fn(|lane| turn((first + lane) / transforms * output, len / transforms));
                [turns.map(|turn| turn.re), turns.map(|turn| turn.im)]
            };
            let blocks = (0..len / 4).step_by(WIDTH).flat_map(|first| [1, 2, 3].map(|output| block(first, output)));
            bytemuck::pod_collect_to_vec(&blocks.collect::<Vec<_>>())
        });
        let (mut passes, mut left) = (Vec::new(), len / WIDTH);
        while left > 1 {
            let radix = [4, 2, 3, 5].into_iter().find(|radix| left.is_multiple_of(*radix))?;
            passes.push((radix, (0..left).map(|index| turn(index / radix * (index % radix), left)).collect()));
            left /= radix;
        }
        Some(Self { splitting, passes })
    }

    /// In place, and times `factor`. Swapping real and imaginary parts, before and after, gives the inverse.
    pub fn transform(&self, samples: &mut [Sample], is_inverse: bool, factor: f32, scratch: &mut Vec<Line>) {
        let lines = 2 * samples.len() / PAIRS;
        scratch.resize(scratch.len().max(lines), Line::default());
        let samples: &mut [Block] = bytemuck::cast_slice_mut(samples);
        let (mut from, mut to) = bytemuck::cast_slice_mut(&mut scratch[..lines]).split_at_mut(samples.len());
        with_simd!(simd => {
            split::<_, 1>(simd, samples, &self.splitting[0], from, (is_inverse, factor));
            if let Some(twiddles) = self.splitting.get(1) {
                split::<_, 4>(simd, from, twiddles, to, (is_inverse, factor));
                std::mem::swap(&mut from, &mut to);
            }
            for (index, (radix, twiddles)) in self.passes.iter().enumerate() {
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

/// Makes four transforms of each of the `TRANSFORMS` that take turns in the lanes. A single one is still in samples.
#[inline(always)]
fn split<S: Simd, const TRANSFORMS: usize>(
    simd: S,
    from: &[Block],
    twiddles: &[Line],
    to: &mut [Block],
    (is_inverse, factor): (bool, f32),
) {
    let (inputs, twiddles) = (parts::<4>(from), bytemuck::cast_slice::<_, [Block; 3]>(twiddles));
    for (index, (to, twiddles)) in to.as_chunks_mut::<4>().0.iter_mut().zip(twiddles).enumerate() {
        let mut values = gather(simd, &inputs, index);
        if TRANSFORMS == 1 {
            for value in &mut values {
                let (real, imaginary) = value.0.deinterleave(value.1);
                *value = if is_inverse { Parts(imaginary, real) } else { Parts(real, imaginary) } * factor;
            }
        }
        let [a, b, c, d] = butterfly(values);
        let b = b * Parts::load(simd, &twiddles[0]);
        let c = c * Parts::load(simd, &twiddles[1]);
        let d = d * Parts::load(simd, &twiddles[2]);
        let real = in_turns::<S, TRANSFORMS>([a.0, b.0, c.0, d.0]);
        let imaginary = in_turns::<S, TRANSFORMS>([a.1, b.1, c.1, d.1]);
        for output in 0..4 {
            to[output] = Parts(real[output], imaginary[output]).block();
        }
    }
}

/// `last` says, for the last pass, whether the transform is an inverse.
#[inline(always)]
fn pass<S: Simd, const RADIX: usize>(
    simd: S,
    from: &[Block],
    twiddles: &[Sample],
    to: &mut [Block],
    last: Option<bool>,
) {
    let (inputs, twiddles) = (parts::<RADIX>(from), twiddles.as_chunks::<RADIX>().0);
    let stride = inputs[0].len() / twiddles.len();
    let (mut group, mut place) = (0, 0);
    for index in 0..inputs[0].len() {
        let mut values = butterfly(gather(simd, &inputs, index));
        match last {
            None => {
                for output in 1..RADIX {
                    let Sample { re, im } = twiddles[group][output];
                    values[output] = values[output] * Parts(Floats::splat(simd, re), Floats::splat(simd, im));
                }
            }
            Some(is_inverse) => {
                for value in &mut values {
                    let (low, high) =
                        if is_inverse { value.1.interleave(value.0) } else { value.0.interleave(value.1) };
                    *value = Parts(low, high);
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
fn gather<S: Simd, const RADIX: usize>(simd: S, inputs: &[&[Block]; RADIX], index: usize) -> [Parts<S>; RADIX] {
    let mut values = [Parts::load(simd, &Block::default()); RADIX];
    for (value, input) in values.iter_mut().zip(inputs) {
        *value = Parts::load(simd, &input[index]);
    }
    values
}

#[inline(always)]
fn butterfly<S: Simd, const RADIX: usize>(mut values: [Parts<S>; RADIX]) -> [Parts<S>; RADIX] {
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

/// The four vectors' lanes in turn, `GROUP` at a time.
#[inline(always)]
fn in_turns<S: Simd, const GROUP: usize>([a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip::<S, GROUP>(a, c), zip::<S, GROUP>(b, d));
    let ((first, second), (third, fourth)) = (zip::<S, GROUP>(ac_low, bd_low), zip::<S, GROUP>(ac_high, bd_high));
    [first, second, third, fourth]
}

#[inline(always)]
fn zip<S: Simd, const GROUP: usize>(a: Floats<S>, b: Floats<S>) -> (Floats<S>, Floats<S>) {
    let [low, high] = const {
        let (mut sources, mut byte, size) = ([[0u8; 4 * WIDTH]; 2], 0, 4 * GROUP);
        while byte < 8 * WIDTH {
            let source = byte / size % 2 * 4 * WIDTH + byte / size / 2 * size + byte % size;
            sources[byte / (4 * WIDTH)][byte % (4 * WIDTH)] = source as u8;
            byte += 1;
        }
        sources
    };
    if GROUP == 1 { a.interleave(b) } else { (a.concat_swizzle_dyn(b, low), a.concat_swizzle_dyn(b, high)) }
}

/// A [`Block`] in registers.
#[derive(Clone, Copy)]
struct Parts<S: Simd>(Floats<S>, Floats<S>);

impl<S: Simd> Parts<S> {
    #[inline(always)]
    fn load(simd: S, [real, imaginary]: &Block) -> Self {
        Self(Floats::load_array_ref(simd, real), Floats::load_array_ref(simd, imaginary))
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

impl<S: Simd> Add for Parts<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Parts<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Simd> Mul for Parts<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Self(real, imaginary): Self) -> Self {
        Self(self.0.mul_sub(real, self.1 * imaginary), self.0.mul_add(imaginary, self.1 * real))
    }
}

impl<S: Simd> Mul<f32> for Parts<S> {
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
        assert_eq!(plans.len(), if WIDTH == 4 { 34 } else { 16 });
        // RustFFT shares it, and can leave it at any length.
        let scratch = &mut vec![Line::default(); 101];
        for (len, plan) in plans {
            let samples: Vec<Sample> = (0..len).map(|_| random.complex_normal()).collect();
            let turns: Vec<Sample> = (0..len).map(|n| phasor(TAU * n as f64 / len as f64)).collect();
            for (is_inverse, direction) in [(false, len - 1), (true, 1)] {
                let mut bins = samples.clone();
                plan.transform(&mut bins, is_inverse, 0.5, scratch);
                let plain =
                    |k: usize| (0..len).map(|n| samples[n] * turns[direction * k % len * n % len]).sum::<Sample>();
                assert!((0..len).all(|k| (bins[k] - 0.5 * plain(k)).norm() < 1e-3), "{len}");
            }
        }
    }
}
