//! How well things that do not belong to a handset predict its label. Where they do, a method may be using them.

use anyhow::Result;
use rayon::prelude::*;

use super::{Dataset, split::Split, trial::Call};
use crate::{
    burst::Burst,
    dsp::{Sample, power_db},
    features::Extractor,
    model::Neighbours,
    verdict::Verdict,
};

pub const SUSPECTS: [&str; 4] = ["power", "carrier offset", "channel", "preamble"];

fn measure(suspect: &str, burst: &Burst, extractor: &Extractor) -> Vec<f32> {
    match suspect {
        "power" => vec![burst.detection.power_dbfs],
        "carrier offset" => vec![burst.detection.cfo_hz],
        "preamble" => vec![burst.detection.preamble.into()],
        _ => {
            let response = extractor.align(burst).response;
            let level = |part: &[Sample]| power_db(crate::dsp::energy(part) / part.len() as f32);
            response.chunks(response.len().div_ceil(8)).map(level).collect()
        }
    }
}

/// Nearest neighbours on `suspect` alone, over all of the dataset's labels.
pub fn calls(suspect: &str, data: &Dataset, split: &Split, extractor: &Extractor) -> Result<Vec<Call>> {
    let measured = |&item: &usize| (data.items[item].label, measure(suspect, &data.items[item].burst, extractor));
    let neighbours =
        Neighbours::new(split.train.par_iter().map(measured).collect::<Vec<_>>().into_iter(), data.labels.len())?;
    let is_enrolled: Vec<bool> =
        (0..data.labels.len()).map(|label| split.train.iter().any(|&item| data.items[item].label == label)).collect();
    let call = |item: &usize| {
        let (label, point) = measured(item);
        Ok(Call { item: *item, truth: Some(label), verdict: Verdict::Unsure, scores: Some(neighbours.score(point)?) })
    };
    split.test.par_iter().filter(|item| is_enrolled[data.items[**item].label]).map(call).collect()
}
