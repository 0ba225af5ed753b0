//! Trains one network: AdamW, with one cycle of the learning rate.

use std::f64::consts::PI;

use anyhow::Result;
use candle_core::{Device, Tensor};
use candle_nn::{AdamW, Optimizer, loss::cross_entropy};

use super::network::{Architecture, Network};
use crate::{model::Example, random::Random};

const BATCH: usize = 64;
const PEAK_RATE: f64 = 0.002;
const WARM_UP_SHARE: f64 = 0.3;

/// Ten, and up to thirty where there are few examples.
pub fn epochs_for(examples: usize) -> usize {
    30_000usize.div_ceil(examples).clamp(10, 30)
}

/// `advance` is told how many examples each batch had.
pub fn train(
    architecture: &Architecture,
    classes: usize,
    examples: &[&Example],
    epochs: usize,
    random: &mut Random,
    advance: &dyn Fn(usize),
) -> Result<Network> {
    let mut network = Network::random(architecture, classes, random)?;
    let mut optimiser = AdamW::new_lr(network.variables(), PEAK_RATE)?;
    let batches = examples.len().div_ceil(BATCH);
    let mut order = examples.to_vec();
    for step in 0..epochs * batches {
        let index = step % batches;
        if index == 0 {
            random.shuffle(&mut order);
        }
        // Batches are of even size: a last one of a few examples would upset the batch norm.
        let batch = &order[index * order.len() / batches..(index + 1) * order.len() / batches];
        let inputs: Vec<Vec<f32>> = batch.iter().map(|example| example.features.numbers()).collect();
        let labels = Tensor::from_iter(batch.iter().map(|example| example.label as u32), &Device::Cpu)?;
        optimiser.set_learning_rate(learning_rate(step as f64 / (epochs * batches) as f64));
        optimiser.backward_step(&cross_entropy(&network.forward_training(&inputs, step == 0)?, &labels)?)?;
        advance(batch.len());
    }
    Ok(network)
}

fn learning_rate(done: f64) -> f64 {
    let ease = |share: f64| (1.0 - (PI * share).cos()) / 2.0;
    PEAK_RATE
        * if done < WARM_UP_SHARE {
            0.04 + 0.96 * ease(done / WARM_UP_SHARE)
        } else {
            ease((1.0 - done) / (1.0 - WARM_UP_SHARE))
        }
}
