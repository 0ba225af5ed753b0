//! Loops over samples, shaped so that the compiler vectorises them.
//!
//! Sums run in a fixed number of lanes and none is fused, so every processor gives the same result.

use multiversion::multiversion;
use num_complex::Complex64;

use super::Sample;

const LANES: usize = 16;

pub fn phasor(radians: f64) -> Sample {
    let (sin, cos) = radians.sin_cos();
    Sample::new(cos as f32, sin as f32)
}

pub fn power_db(ratio: f32) -> f32 {
    10.0 * ratio.max(1e-30).log10()
}

/// The sum of `a` times the conjugate of `b`, as far as the shorter goes.
#[multiversion(targets = "simd")]
pub fn dot_conj(a: &[Sample], b: &[Sample]) -> Sample {
    let len = a.len().min(b.len());
    let (a, b): (&[f32], &[f32]) = (bytemuck::cast_slice(&a[..len]), bytemuck::cast_slice(&b[..len]));
    let ((a_rows, a_rest), (b_rows, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let (mut straight, mut crossed) = ([0.0f32; LANES], [0.0f32; LANES]);
    for (a, b) in a_rows.iter().zip(b_rows) {
        for lane in 0..LANES {
            straight[lane] += a[lane] * b[lane];
            crossed[lane] += a[lane] * b[lane ^ 1];
        }
    }
    // Seeing how the lanes are paired below, the compiler would split them apart in the loop, at four times the cost.
    let (straight, crossed) = std::hint::black_box((straight, crossed));
    let rest = bytemuck::cast_slice::<_, Sample>(a_rest).iter().zip(bytemuck::cast_slice::<_, Sample>(b_rest));
    let whole =
        Sample::new(straight.iter().sum(), crossed.as_chunks::<2>().0.iter().map(|pair| pair[1] - pair[0]).sum());
    rest.fold(whole, |sum, (a, b)| sum + a * b.conj())
}

/// The sum of squared magnitudes.
#[multiversion(targets = "simd")]
pub fn energy(samples: &[Sample]) -> f32 {
    let (lanes, rest) = bytemuck::cast_slice::<_, f32>(samples).as_chunks::<LANES>();
    let mut sums = [0.0f32; LANES];
    for values in lanes {
        for lane in 0..LANES {
            sums[lane] += values[lane] * values[lane];
        }
    }
    sums.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>()
}

/// `target += scale * source`, as far as the shorter goes.
#[multiversion(targets = "simd")]
pub fn add_scaled(target: &mut [Sample], source: &[Sample], scale: Sample) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += source * scale;
    }
}

/// Multiplies sample n by exp(j (`first_radians` + n `step_radians`)).
#[multiversion(targets = "simd")]
pub fn rotate(samples: &mut [Sample], first_radians: f64, step_radians: f64) {
    const RUN: usize = 16;
    let narrow = |value: Complex64| Sample::new(value.re as f32, value.im as f32);
    let step = Complex64::cis(step_radians);
    let mut run_step = Complex64::ONE;
    let within_run: [Sample; RUN] = std::array::from_fn(|_| {
        let next = run_step * step;
        narrow(std::mem::replace(&mut run_step, next))
    });
    let mut run_phase = Complex64::cis(first_radians);
    for run in samples.chunks_mut(RUN) {
        let phase = narrow(run_phase);
        for (sample, turn) in run.iter_mut().zip(&within_run) {
            *sample *= turn * phase;
        }
        run_phase *= run_step;
    }
}

/// The middle value, or 0 of none.
pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f32::total_cmp).1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lane_wise_loops_match_plain_ones_at_every_length() {
        for len in 0..100 {
            let a: Vec<Sample> = (0..len).map(|n| phasor(f64::from(n * n)) * (1.0 + n as f32 / 50.0)).collect();
            let mut b = a.clone();
            rotate(&mut b, 0.3, -0.7);
            assert!(
                a.iter().zip(&b).zip(0..).all(|((a, b), n)| (a * phasor(0.3 - 0.7 * f64::from(n)) - b).norm() < 1e-5)
            );
            assert!((dot_conj(&a, &b) - a.iter().zip(&b).map(|(a, b)| a * b.conj()).sum::<Sample>()).norm() < 1e-3);
            assert!((energy(&a) - a.iter().map(Sample::norm_sqr).sum::<f32>()).abs() < 1e-3);
        }
    }
}
