//! Tells whether samples pile up on an extreme of I or Q. Full scale is not needed, as a file seldom gives it.

use crate::dsp::{Sample, simd::*};

const PILE: f32 = 10.0;

pub fn is_clipped(samples: &[Sample]) -> bool {
    let rows = samples.as_chunks::<PAIRS>().0;
    with_simd!(simd => {
        for sign in [1.0, -1.0] {
            let (tops, on_top) = highest(simd, rows, sign, splat(simd, f32::MAX));
            // A weak burst in few bits has many samples on its top value too, but more on the next one down.
            if on_top.re >= PILE || on_top.im >= PILE {
                let excess = on_top - 2.0 * highest(simd, rows, sign, tops).1;
                if excess.re >= PILE || excess.im >= PILE {
                    return true;
                }
            }
        }
        false
    })
}

/// For I and for Q, times `sign`: the highest value under `ceilings`, and how many samples have it.
#[inline(always)]
fn highest<S: Simd>(simd: S, rows: &[[Sample; PAIRS]], sign: f32, ceilings: Vector<S>) -> (Vector<S>, Sample) {
    let mut tops = splat(simd, f32::MIN);
    for row in rows {
        let values = load(simd, row) * sign;
        tops = tops.max(values.simd_lt(ceilings).select(values, splat(simd, f32::MIN)));
    }
    let top = |part: usize| tops.to_array().into_iter().skip(part).step_by(2).fold(f32::MIN, f32::max);
    let (tops, mut counts) = (alternate(simd, top(0), top(1)), splat(simd, 0.0));
    for row in rows {
        counts += (load(simd, row) * sign).simd_eq(tops).select(splat(simd, 1.0), splat(simd, 0.0));
    }
    (tops, sum_samples(counts))
}
