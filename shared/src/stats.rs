//! The little statistics that thresholds and intervals need.

/// The value that a share `tail` of a standard normal lies above.
pub fn normal_quantile(tail: f64) -> f64 {
    // Newton's method on the tail's logarithm, which is concave, so that it closes in from above.
    let least = tail.min(1.0 - tail).max(1e-23);
    let mut value = (-2.0 * least.ln()).sqrt();
    for _ in 0..5 {
        let (beyond, density) = (normal_tail(value), (-value * value / 2.0).exp() / std::f64::consts::TAU.sqrt());
        value += (beyond / least).ln() * beyond / density;
    }
    value.copysign(0.5 - tail)
}

pub fn normal_tail(value: f64) -> f64 {
    0.5 * libm::erfc(value / std::f64::consts::SQRT_2)
}

/// The value below which a `share` of `values` lie, interpolated; 0 of none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f64) -> f32 {
    let mut sorted: Vec<f32> = values.into_iter().collect();
    sorted.sort_by(f32::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let position = share * last as f64;
    let (below, above) = (sorted[position as usize], sorted[(position as usize + 1).min(last)]);
    below + (above - below) * position.fract() as f32
}

/// The index of the highest value.
pub fn highest(values: &[f32]) -> Option<usize> {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b]))
}

/// Log-likelihoods turned into log-probabilities.
pub fn log_softmax(scores: &[f32]) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let total = scores.iter().map(|score| (score - best).exp()).sum::<f32>().ln();
    scores.iter().map(|score| score - best - total).collect()
}

/// Wilson's 95% interval for a share.
pub fn interval(successes: usize, count: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    let (successes, count) = (successes as f64, count as f64);
    let spread = Z * (successes * (count - successes) / count.max(1.0) + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((successes + Z * Z / 2.0 + side) / (count + Z * Z)).clamp(0.0, 1.0))
}
