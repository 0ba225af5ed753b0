//! Loops over samples.

use num_complex::Complex64;

use super::{Sample, simd::*};

pub fn phasor(radians: f64) -> Sample {
    let (sin, cos) = radians.sin_cos();
    Sample::new(cos as f32, sin as f32)
}

pub fn power_db(ratio: f32) -> f32 {
    10.0 * ratio.max(1e-30).log10()
}

/// The sum of `a` times the conjugate of `b`, as far as the shorter goes.
pub fn dot_conj(a: &[Sample], b: &[Sample]) -> Sample {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<PAIRS>(), b[..len].as_chunks::<PAIRS>());
    let whole: Sample = with_simd!(simd => {
        let mut dot = Dot::new(simd);
        for (a, b) in a.iter().zip(b) {
            dot.add(load(simd, a), load(simd, b));
        }
        dot.total()
    });
    a_rest.iter().zip(b_rest).fold(whole, |sum, (a, b)| sum + a * b.conj())
}

/// The sum of squared magnitudes.
pub fn energy(samples: &[Sample]) -> f32 {
    let (whole, rest) = samples.as_chunks::<PAIRS>();
    let whole = with_simd!(simd => {
        let mut sums = splat(simd, 0.0);
        for values in whole {
            sums += load(simd, values) * load(simd, values);
        }
        sums.reduce_sum()
    });
    rest.iter().fold(whole, |sum, value| sum + value.norm_sqr())
}

pub fn sum(samples: &[Sample]) -> Sample {
    let (whole, rest) = samples.as_chunks::<PAIRS>();
    let whole = with_simd!(simd => {
        let mut sums = splat(simd, 0.0);
        for values in whole {
            sums += load(simd, values);
        }
        sum_samples(sums)
    });
    whole + rest.iter().sum::<Sample>()
}

/// Sets each sample of `target` from itself and the same sample of `source`, as far as the shorter goes.
macro_rules! update {
    ($target:ident, $source:ident => $by_vectors:expr, $by_samples:expr) => {{
        let len = $target.len().min($source.len());
        let (targets, target_rest) = $target[..len].as_chunks_mut::<PAIRS>();
        let (sources, source_rest) = $source[..len].as_chunks::<PAIRS>();
        with_simd!(simd => for (samples, source) in targets.iter_mut().zip(sources) {
            let ($target, $source) = (load(simd, samples), load(simd, source));
            store($by_vectors, samples);
        });
        for (sample, &$source) in target_rest.iter_mut().zip(source_rest) {
            let $target = *sample;
            *sample = $by_samples;
        }
    }};
}

/// `target += scale * source`, as far as the shorter goes.
pub fn add_scaled(target: &mut [Sample], source: &[Sample], scale: Sample) {
    update!(target, source => target + scale.times(source), target + scale * source);
}

/// `target *= source`, as far as the shorter goes.
pub fn multiply(target: &mut [Sample], source: &[Sample]) {
    update!(target, source => times(target, source), target * source);
}

/// The same, by the conjugate of `source`.
pub fn multiply_conj(target: &mut [Sample], source: &[Sample]) {
    update!(target, source => times_conj(target, source), target * source.conj());
}

/// The same, by real `factors`.
pub fn weigh(target: &mut [Sample], factors: &[f32]) {
    let len = target.len().min(factors.len());
    let (targets, target_rest) = target[..len].as_chunks_mut::<LANES>();
    let (factors, factor_rest) = factors[..len].as_chunks::<LANES>();
    with_simd!(simd => for (samples, factors) in targets.iter_mut().zip(factors) {
        let (low, high) = load(simd, factors).interleave(load(simd, factors));
        store(load(simd, samples) * low, samples);
        store(load(simd, &samples[PAIRS..]) * high, &mut samples[PAIRS..]);
    });
    target_rest.iter_mut().zip(factor_rest).for_each(|(sample, factor)| *sample *= factor);
}

/// New samples, each from the same sample of `a` and `b`, as far as the shorter goes.
macro_rules! combined {
    ($a:ident, $b:ident => $by_vectors:expr, $by_samples:expr) => {{
        let len = $a.len().min($b.len());
        let ((a, a_rest), (b, b_rest)) = ($a[..len].as_chunks::<PAIRS>(), $b[..len].as_chunks::<PAIRS>());
        let mut vectors: Vec<[Sample; PAIRS]> = Vec::with_capacity(len.div_ceil(PAIRS));
        with_simd!(simd => for (a, b) in a.iter().zip(b) {
            let ($a, $b) = (load(simd, a), load(simd, b));
            vectors.push(bytemuck::cast($by_vectors.to_array()));
        });
        let mut samples = vectors.into_flattened();
        samples.extend(a_rest.iter().zip(b_rest).map(|($a, $b)| $by_samples));
        samples
    }};
}

pub fn difference(a: &[Sample], b: &[Sample]) -> Vec<Sample> {
    combined!(a, b => a - b, a - b)
}

pub fn product(a: &[Sample], b: &[Sample]) -> Vec<Sample> {
    combined!(a, b => times(a, b), a * b)
}

/// `a` times the conjugate of `b`.
pub fn product_conj(a: &[Sample], b: &[Sample]) -> Vec<Sample> {
    combined!(a, b => times_conj(a, b), a * b.conj())
}

pub fn scale(samples: &mut [Sample], factor: f32) {
    with_simd!(_simd => bytemuck::cast_slice_mut::<_, f32>(samples).iter_mut().for_each(|value| *value *= factor));
}

/// The squared magnitudes.
pub fn powers(samples: &[Sample]) -> Vec<f32> {
    let mut powers = vec![0.0; samples.len()];
    let ((targets, target_rest), (samples, rest)) = (powers.as_chunks_mut::<LANES>(), samples.as_chunks::<LANES>());
    with_simd!(simd => for (target, samples) in targets.iter_mut().zip(samples) {
        store(load_powers(simd, samples), target);
    });
    target_rest.iter_mut().zip(rest).for_each(|(power, sample)| *power = sample.norm_sqr());
    powers
}

/// Multiplies sample n by exp(j (`first_radians` + n `step_radians`)).
pub fn rotate(samples: &mut [Sample], first_radians: f64, step_radians: f64) {
    const STRETCH: usize = 32;
    let narrow = |value: Complex64| Sample::new(value.re as f32, value.im as f32);
    // By doubling, so that few products wait on one another.
    let (mut within, mut step) = ([Complex64::ONE; STRETCH], Complex64::cis(step_radians));
    for bit in 0..STRETCH.ilog2() {
        (0..1 << bit).for_each(|index| within[index + (1 << bit)] = within[index] * step);
        step *= step;
    }
    let mut turns = [Sample::ZERO; STRETCH];
    turns.iter_mut().zip(within).for_each(|(turn, exact)| *turn = narrow(exact));
    let (within, mut phase) =
        (turns, if first_radians == 0.0 { Complex64::ONE } else { Complex64::cis(first_radians) });
    let (stretches, rest) = samples.as_chunks_mut::<STRETCH>();
    with_simd!(simd => for stretch in stretches {
        for (samples, turns) in stretch.as_chunks_mut::<PAIRS>().0.iter_mut().zip(within.as_chunks::<PAIRS>().0) {
            store(times(load(simd, samples), narrow(phase).times(load(simd, turns))), samples);
        }
        phase *= step;
    });
    rest.iter_mut().zip(within).for_each(|(sample, turn)| *sample *= turn * narrow(phase));
}

/// The nearest whole number, which must fit. Unlike a cast, this vectorises.
#[inline(always)]
pub fn rounded(value: f32) -> i16 {
    // Adding this leaves a small number, rounded, in the low bits.
    (value + (3 << 22) as f32).to_bits() as i16
}

/// As 16-bit numbers that reach full scale, and the size of their step.
pub fn quantise(samples: &[Sample]) -> (Vec<[i16; 2]>, f32) {
    let values: &[f32] = bytemuck::cast_slice(samples);
    let mut numbers = vec![[0; 2]; samples.len()];
    let step = with_simd!(_simd => {
        // Magnitudes' bits sort as they do, and integers vectorise.
        let peak = f32::from_bits(values.iter().fold(0, |peak, value| peak.max(value.abs().to_bits()))).max(1e-30);
        let factor = f32::from(i16::MAX) / peak;
        for (number, value) in numbers.as_flattened_mut().iter_mut().zip(values) {
            *number = rounded(value * factor);
        }
        factor.recip()
    });
    (numbers, step)
}

/// The middle value, or 0 of none.
pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    // As integers that sort the same way, which are quicker to compare. The mapping is its own inverse.
    let flip = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    let mut keys: Vec<i32> = values.into_iter().map(|value| flip(value.to_bits().cast_signed())).collect();
    let middle = keys.len() / 2;
    if keys.is_empty() { 0.0 } else { f32::from_bits(flip(*keys.select_nth_unstable(middle).1).cast_unsigned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_loops_match_plain_ones_at_every_length() {
        for len in 0..100 {
            let a: Vec<Sample> = (0..len).map(|n| phasor((n * n) as f64) * (1.0 + n as f32 / 50.0)).collect();
            let b: Vec<Sample> = a.iter().rev().map(|value| value + 0.5).collect();
            let check = |change: &dyn Fn(&mut [Sample]), plain: &dyn Fn(usize) -> Sample| {
                let mut changed = a.clone();
                change(&mut changed);
                assert!((0..len).all(|n| (changed[n] - plain(n)).norm() < 1e-4), "{len}");
            };
            let factor = Sample::new(0.3, -2.0);
            check(&|a| rotate(a, 0.3, -0.7), &|n| a[n] * phasor(0.3 - 0.7 * n as f64));
            check(&|a| add_scaled(a, &b, factor), &|n| a[n] + factor * b[n]);
            check(&|a| multiply(a, &b), &|n| a[n] * b[n]);
            check(&|a| multiply_conj(a, &b), &|n| a[n] * b[n].conj());
            check(&|a| a.copy_from_slice(&difference(a, &b)), &|n| a[n] - b[n]);
            check(&|a| a.copy_from_slice(&product(a, &b)), &|n| a[n] * b[n]);
            check(&|a| a.copy_from_slice(&product_conj(a, &b)), &|n| a[n] * b[n].conj());
            check(&|a| weigh(a, &powers(&b)), &|n| a[n] * b[n].norm_sqr());
            assert!((dot_conj(&a, &b) - a.iter().zip(&b).map(|(a, b)| a * b.conj()).sum::<Sample>()).norm() < 1e-3);
            let (numbers, step) = quantise(&a);
            assert!(
                numbers
                    .iter()
                    .zip(&a)
                    .all(|([i, q], a)| (Sample::new((*i).into(), (*q).into()) - a / step).norm() < 0.72)
            );
            assert!((sum(&a) - a.iter().sum::<Sample>()).norm() < 1e-3);
            assert!((energy(&a) - a.iter().map(Sample::norm_sqr).sum::<f32>()).abs() < 1e-3);
        }
    }
}
