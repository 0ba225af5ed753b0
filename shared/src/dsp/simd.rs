//! Portable vectors, and the two multiply-add kernels that the heavy loops are made of.
//!
//! A function that takes a `simd` token must be inlined into [`with_simd`], which picks the instruction set.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::f32x4;
pub use fearless_simd::{Simd, prelude::*};

use super::Sample;

/// One AVX-512 register or two of AVX2; elsewhere, two of NEON or simd128. A [`tile`] then fits the registers.
#[cfg(target_arch = "x86_64")]
pub type Vector<S> = fearless_simd::f32x16<S>;
#[cfg(not(target_arch = "x86_64"))]
pub type Vector<S> = fearless_simd::f32x8<S>;

pub const LANES: usize = if cfg!(target_arch = "x86_64") { 16 } else { 8 };
/// The samples in a vector.
pub const PAIRS: usize = LANES / 2;

macro_rules! with_simd {
    ($simd:ident => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use with_simd;

/// A vector in memory.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[cfg_attr(target_arch = "x86_64", repr(C, align(64)))]
#[cfg_attr(not(target_arch = "x86_64"), repr(C))]
pub struct Line(pub [f32; LANES]);

impl Line {
    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        bytemuck::cast::<_, [u64; PAIRS]>(self.0).iter().fold(0, |any, bits| any | bits) & 0x7fff_ffff_7fff_ffff == 0
    }
}

/// A real or complex number.
pub trait Element:
    Pod + Default + From<f32> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f32, Output = Self>
{
    /// The floats in one, and how many fill a vector.
    const PARTS: usize = size_of::<Self>() / size_of::<f32>();
    const PER_LINE: usize = LANES / Self::PARTS;

    fn complex(self) -> Sample;
    /// A real number drops the imaginary part.
    fn from_complex(value: Sample) -> Self;

    #[inline(always)]
    fn conjugate(self) -> Self {
        Self::from_complex(self.complex().conj())
    }

    /// `self` times each element of `vector`.
    #[inline(always)]
    fn times<S: Simd>(self, vector: Vector<S>) -> Vector<S> {
        let Sample { re, im } = self.complex();
        if Self::PARTS == 1 { vector * re } else { times_i(vector).mul_add(im, vector * re) }
    }
}

impl Element for f32 {
    #[inline(always)]
    fn complex(self) -> Sample {
        self.into()
    }

    #[inline(always)]
    fn from_complex(value: Sample) -> Self {
        value.re
    }
}

impl Element for Sample {
    #[inline(always)]
    fn complex(self) -> Sample {
        self
    }

    #[inline(always)]
    fn from_complex(value: Sample) -> Self {
        value
    }
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Vector::splat(simd, value)
}

/// The first of `values`.
#[inline(always)]
pub fn load<S: Simd, T: Element>(simd: S, values: &[T]) -> Vector<S> {
    Vector::from_slice(simd, bytemuck::cast_slice(&values[..T::PER_LINE]))
}

#[inline(always)]
pub fn store<S: Simd, T: Element>(vector: Vector<S>, values: &mut [T]) {
    vector.store_slice(bytemuck::cast_slice_mut(&mut values[..T::PER_LINE]));
}

/// `even` and `odd` in turn.
#[inline(always)]
pub fn alternate<S: Simd>(simd: S, even: f32, odd: f32) -> Vector<S> {
    Vector::load_array(simd, bytemuck::cast([[even, odd]; PAIRS]))
}

/// Each sample's parts, with its part `REAL` first and its part `IMAGINARY` second.
#[inline(always)]
fn parts<S: Simd, const REAL: usize, const IMAGINARY: usize>(vector: Vector<S>) -> Vector<S> {
    vector.swizzle_dyn_within_blocks(
        const {
            let (mut sources, mut byte) = ([0u8; 4 * LANES], 0);
            while byte < 4 * LANES {
                sources[byte] = (byte % 16 / 8 * 8 + 4 * [REAL, IMAGINARY][byte / 4 % 2] + byte % 4) as u8;
                byte += 1;
            }
            sources
        },
    )
}

#[inline(always)]
pub fn swap_parts<S: Simd>(samples: Vector<S>) -> Vector<S> {
    parts::<S, 1, 0>(samples)
}

#[inline(always)]
pub fn times_i<S: Simd>(samples: Vector<S>) -> Vector<S> {
    swap_parts(samples) * alternate(samples.simd, -1.0, 1.0)
}

#[inline(always)]
pub fn times<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    times_i(a).mul_add(parts::<S, 1, 1>(b), a * parts::<S, 0, 0>(b))
}

/// `a` times the conjugate of `b`.
#[inline(always)]
pub fn times_conj<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    (swap_parts(a) * alternate(a.simd, 1.0, -1.0)).mul_add(parts::<S, 1, 1>(b), a * parts::<S, 0, 0>(b))
}

#[inline(always)]
pub fn sum_samples<S: Simd>(samples: Vector<S>) -> Sample {
    #[cfg(target_arch = "x86_64")]
    let samples = samples.split().0 + samples.split().1;
    let two: f32x4<S> = samples.split().0 + samples.split().1;
    let one = two + two.rotate_elements_left::<2>();
    Sample::new(one[0], one[1])
}

/// The squared magnitudes of the first [`LANES`] of `samples`.
#[inline(always)]
pub fn load_powers<S: Simd>(simd: S, samples: &[Sample]) -> Vector<S> {
    let (real, imaginary) = load(simd, samples).deinterleave(load(simd, &samples[PAIRS..]));
    real.mul_add(real, imaginary * imaginary)
}

/// A running sum of `a` times the conjugate of `b`.
#[derive(Clone, Copy)]
pub struct Dot<S: Simd> {
    straight: Vector<S>,
    crossed: Vector<S>,
}

impl<S: Simd> Dot<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { straight: splat(simd, 0.0), crossed: splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn add(&mut self, a: Vector<S>, b: Vector<S>) {
        self.straight = a.mul_add(b, self.straight);
        self.crossed = a.mul_add(swap_parts(b), self.crossed);
    }

    #[inline(always)]
    pub fn total<T: Element>(self) -> T {
        let Self { straight, crossed } = self;
        if T::PARTS == 1 {
            return straight.reduce_sum().into();
        }
        let is_real = alternate(straight.simd, 0.0, 1.0).simd_eq(0.0);
        T::from_complex(sum_samples(is_real.select(straight + swap_parts(straight), crossed - swap_parts(crossed))))
    }
}

/// Four sums at once: of each of `lines` times each of four factors, which are group `quad` in a line of `factors`.
#[inline(always)]
pub fn tile<S: Simd>(simd: S, lines: &[Line], factors: &[Line], quad: usize) -> [Vector<S>; 4] {
    #[inline(always)]
    fn add<S: Simd>(sums: &mut [Vector<S>; 4], vector: Vector<S>, factors: &[f32; 4]) {
        for index in 0..4 {
            sums[index] = vector.mul_add(factors[index], sums[index]);
        }
    }
    let (quad, mut sums, mut done) = (quad % (LANES / 4), [splat(simd, 0.0); 4], 0);
    // Where a vector is one register, it takes eight sums to keep the multipliers busy.
    if S::f32s::LEN == LANES {
        let mut more = sums;
        for ([first, second], factors) in lines.as_chunks::<2>().0.iter().zip(factors.as_chunks::<2>().0) {
            add(&mut sums, load(simd, &first.0), &factors[0].0.as_chunks().0[quad]);
            add(&mut more, load(simd, &second.0), &factors[1].0.as_chunks().0[quad]);
        }
        sums = [sums[0] + more[0], sums[1] + more[1], sums[2] + more[2], sums[3] + more[3]];
        done = lines.len() / 2 * 2;
    }
    for (line, factors) in lines[done..].iter().zip(&factors[done..]) {
        add(&mut sums, load(simd, &line.0), &factors.0.as_chunks().0[quad]);
    }
    sums
}

/// The outputs of one [`convolve`].
pub const RUN: usize = 2 * PAIRS;

/// Output t is the sum over m of `values[m] * signal[t + values.len() - 1 - m]`.
#[inline(always)]
pub fn convolve<S: Simd>(simd: S, values: &[Sample], signal: &[Sample]) -> [Sample; RUN] {
    let (mut by_real, mut by_imaginary) = ([splat(simd, 0.0); 2], [splat(simd, 0.0); 2]);
    for (value, window) in values.iter().rev().zip(signal[..values.len() + RUN - 1].array_windows::<RUN>()) {
        for half in 0..2 {
            let vector = load(simd, &window[half * PAIRS..]);
            by_real[half] = vector.mul_add(value.re, by_real[half]);
            by_imaginary[half] = vector.mul_add(value.im, by_imaginary[half]);
        }
    }
    let mut sums = [Sample::ZERO; RUN];
    for half in 0..2 {
        store(by_real[half] + times_i(by_imaginary[half]), &mut sums[half * PAIRS..]);
    }
    sums
}
