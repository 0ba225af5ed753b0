//! Handsets of one make share most of their fingerprint, so each one's bursts help to find the others' templates.
//!
//! A template is drawn towards its nearest neighbours, but not along the ways in which units of a make differ, and
//! only as far as noise explains the rest of the difference. Another make is too far off to draw it at all.

use nalgebra::{DMatrix, DVector};

use super::{Template, directions::unit_directions};
use crate::{
    dsp::{Cholesky, Matrix, Sample, add_scaled, energy},
    features::fingerprint::Knots,
};

const NEIGHBOURS: usize = 4;
/// Two templates are of twins if that is this much likelier, in nats, than that they are of two units of a make.
const TWIN_LOG_ODDS: f32 = 4.0;

/// `uncertainty` is the mean covariance of the templates' errors.
pub fn draw_together(templates: &mut [Template], uncertainty: &DMatrix<f32>, knots: &Knots) {
    let size = uncertainty.nrows();
    let factor = Cholesky::new(uncertainty.into());
    let whitened = |vectors: Vec<Vec<Sample>>| {
        let mut rows = Matrix::from_rows(&vectors.into_iter().map(bytemuck::cast_vec).collect::<Vec<Vec<f32>>>());
        factor.whiten(&mut rows);
        (DMatrix::from_iterator(size, rows.rows(), (0..rows.rows()).flat_map(|row| rows.row(row))), rows)
    };
    let (places, _) = whitened(templates.iter().map(|template| template.values.clone()).collect());
    let mean_inverse_count =
        templates.iter().map(|template| (template.bursts as f32).recip()).sum::<f32>() / templates.len() as f32;
    let noises: Vec<f32> =
        templates.iter().map(|template| (template.bursts as f32 * mean_inverse_count).recip()).collect();

    let mut twins = Vec::new();
    for (own, template) in templates.iter_mut().enumerate() {
        let (directions, rows) = whitened(unit_directions(&template.values, knots));
        let gram = rows.outer_products();
        let posterior = |noise: f32| {
            let mut gram = gram.clone();
            (0..gram.rows()).for_each(|index| gram[(index, index)] += noise / 2.0);
            Cholesky::new(gram)
        };
        // (2 V V^T + noise I)^-1 difference, by Woodbury's identity.
        let against_noise = |difference: &DVector<f32>, noise: f32| {
            let mut along = directions.tr_mul(difference);
            posterior(noise).solve(along.as_mut_slice());
            (difference - &directions * along) / noise
        };
        let apart = |other: usize| {
            let mut difference: Vec<Sample> = bytemuck::cast_slice(places.column(own).as_slice()).to_vec();
            add_scaled(&mut difference, bytemuck::cast_slice(places.column(other).as_slice()), -Sample::ONE);
            energy(&difference).to_bits()
        };
        let mut others: Vec<usize> = (0..noises.len()).filter(|other| *other != own).collect();
        others.sort_by_cached_key(|other| apart(*other));
        let with_difference = |&other: &usize| (other, places.column(own) - places.column(other));
        let others: Vec<(usize, DVector<f32>)> = others.iter().take(NEIGHBOURS).map(with_difference).collect();
        if let Some((nearest, difference)) = others.first().filter(|(nearest, _)| *nearest < own) {
            let noise = noises[own] + noises[*nearest];
            let as_two = difference.dot(&against_noise(difference, noise)) + posterior(noise).log_determinant()
                - gram.rows() as f32 * (noise / 2.0).ln();
            twins.extend((difference.norm_squared() / noise + 2.0 * TWIN_LOG_ODDS < as_two).then_some((own, *nearest)));
        }
        let (mut weight_sum, mut weighted_difference, mut least_excess) = (0.0, DVector::zeros(size), f32::MAX);
        for (other, difference) in &others {
            let noise = noises[own] + noises[*other];
            let excess = noise * (difference.dot(&against_noise(difference, noise)) / size as f32 - 1.0).max(0.0);
            let weight = (noises[*other] + excess).recip();
            weight_sum += weight;
            weighted_difference += difference * weight;
            least_excess = least_excess.min(excess);
        }
        if weight_sum > 0.0 {
            let pull =
                against_noise(&(weighted_difference / weight_sum), noises[own] + weight_sum.recip() + least_excess)
                    * noises[own];
            let values: &mut [f32] = bytemuck::cast_slice_mut(&mut template.values);
            values.iter_mut().zip(factor.colour(pull.as_slice())).for_each(|(value, pull)| *value -= pull);
        }
    }
    // All that could part twins is the mark that their rooms leave on the templates' errors, so they get one template.
    for (own, twin) in twins {
        let Template { values, shifts, .. } = &templates[twin];
        templates[own] = Template::new(values.clone(), shifts.clone(), templates[own].bursts);
    }
}
