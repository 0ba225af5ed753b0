//! A LeNet-like network: branches of convolution blocks, joined by one dense layer.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor, Var};

use super::{
    block::{Block, Mode, Statistics},
    kernels::{Convolution, KERNEL_COLUMNS},
};
use crate::{features::dctf, model::Tensors, random::Random};

/// The weight of each batch in the running statistics, as in PyTorch.
const MOMENTUM: f32 = 0.1;

#[derive(Clone)]
pub struct Architecture {
    branches: usize,
    blocks: Vec<Convolution>,
}

impl Architecture {
    /// The published networks, with one branch for each DCTF.
    pub fn for_images(branches: usize) -> Self {
        Self::new(branches, (dctf::SIDE, dctf::SIDE), 1, &[8, 16, 32])
    }

    /// The FDE baseline's, on a row of I/Q samples.
    pub fn for_samples(samples: usize) -> Self {
        Self::new(1, (1, samples), 2, &[16, 16, 32, 32, 32, 32])
    }

    fn new(branches: usize, mut size: (usize, usize), mut inputs: usize, widths: &[usize]) -> Self {
        let block = |&outputs: &usize| {
            let block = Convolution { rows: size.0, columns: size.1, inputs, outputs, kernel_rows: size.0.min(3) };
            (size, inputs) = (block.pooled(), outputs);
            block
        };
        Self { branches, blocks: widths.iter().map(block).collect() }
    }

    fn last(&self) -> Convolution {
        self.blocks[self.blocks.len() - 1]
    }

    fn dense_inputs(&self) -> usize {
        self.branches * self.last().pooled_len()
    }

    /// Every branch's blocks, with their names.
    fn layers(&self) -> impl Iterator<Item = (String, Convolution)> {
        let of_branch = move |branch| {
            self.blocks.iter().enumerate().map(move |(index, block)| (format!("branches.{branch}.{index}"), *block))
        };
        (0..self.branches).flat_map(of_branch)
    }
}

struct Layer {
    shape: Convolution,
    weights: Var,
    /// Scales, then shifts.
    norm: Var,
    running: Statistics,
}

pub struct Network {
    architecture: Architecture,
    layers: Vec<Layer>,
    dense: Var,
    bias: Var,
}

impl Network {
    /// Weights are uniform within 1 / sqrt(inputs), as PyTorch's are.
    pub fn random(architecture: &Architecture, classes: usize, random: &mut Random) -> Result<Self> {
        let mut draw = |shape: &[usize], inputs: usize| {
            let bound = (inputs as f64).sqrt().recip();
            Var::from_vec(
                (0..shape.iter().product()).map(|_| random.between(-bound, bound) as f32).collect(),
                shape,
                &Device::Cpu,
            )
        };
        let layer = |(_, shape): (String, Convolution)| -> Result<Layer> {
            let Convolution { inputs, outputs, kernel_rows, .. } = shape;
            Ok(Layer {
                shape,
                weights: draw(&[kernel_rows, KERNEL_COLUMNS, inputs, outputs], kernel_rows * KERNEL_COLUMNS * inputs)?,
                norm: Var::from_vec([vec![1f32; outputs], vec![0.0; outputs]].concat(), (2, outputs), &Device::Cpu)?,
                running: Statistics { mean: vec![0.0; outputs], variance: vec![1.0; outputs] },
            })
        };
        let layers = architecture.layers().map(layer).collect::<Result<_>>()?;
        let inputs = architecture.dense_inputs();
        Ok(Self {
            architecture: architecture.clone(),
            layers,
            dense: draw(&[classes, inputs], inputs)?,
            bias: draw(&[classes], inputs)?,
        })
    }

    pub fn variables(&self) -> Vec<Var> {
        self.layers
            .iter()
            .flat_map(|layer| [&layer.weights, &layer.norm])
            .chain([&self.dense, &self.bias])
            .cloned()
            .collect()
    }

    /// The logits of one example.
    pub fn infer(&self, example: Vec<f32>) -> Result<Vec<f32>> {
        let block = |_, layer: &Layer, images: Tensor| {
            let block = Block { shape: layer.shape, mode: Mode::Inference(layer.running.clone()) };
            Ok(images.apply_op3_no_bwd(&layer.weights, &layer.norm, &block)?)
        };
        Ok(self.logits(&[example], block)?.flatten_all()?.to_vec1()?)
    }

    /// The logits of a batch, with their gradient's graph. The running statistics take the batch in.
    pub fn forward_training(&mut self, examples: &[Vec<f32>], is_first: bool) -> Result<Tensor> {
        let traces: Vec<Arc<OnceLock<_>>> = self.layers.iter().map(|_| Arc::default()).collect();
        let logits = self.logits(examples, |index, layer, images| {
            Ok(images.apply_op3(
                &layer.weights,
                &layer.norm,
                Block { shape: layer.shape, mode: Mode::Training(traces[index].clone()) },
            )?)
        })?;
        let share = if is_first { 1.0 } else { MOMENTUM };
        for (Layer { running, .. }, trace) in self.layers.iter_mut().zip(traces) {
            let batch = &trace.get().context("a block did not run")?.statistics;
            let pairs =
                running.mean.iter_mut().zip(&batch.mean).chain(running.variance.iter_mut().zip(&batch.variance));
            pairs.for_each(|(running, batch)| *running += share * (batch - *running));
        }
        Ok(logits)
    }

    fn logits(&self, examples: &[Vec<f32>], block: impl Fn(usize, &Layer, Tensor) -> Result<Tensor>) -> Result<Tensor> {
        let Architecture { branches, blocks } = &self.architecture;
        let len = blocks[0].input_len();
        ensure!(
            examples.iter().all(|example| example.len() == branches * len),
            "these features are not this network's"
        );
        let branch = |branch: usize| -> Result<Tensor> {
            let images = examples.iter().map(|example| &example[branch * len..][..len]).collect::<Vec<_>>().concat();
            let images = Tensor::from_vec(images, (examples.len(), len), &Device::Cpu)?;
            let mut layers = self.layers.iter().enumerate().skip(branch * blocks.len()).take(blocks.len());
            Ok(layers.try_fold(images, |images, (index, layer)| block(index, layer, images))?.flatten_from(1)?)
        };
        let joined = Tensor::cat(&(0..*branches).map(branch).collect::<Result<Vec<_>>>()?, 1)?;
        Ok(joined.matmul(&self.dense.t()?)?.broadcast_add(&self.bias)?)
    }

    /// In PyTorch's layouts, which have channels before rows and columns.
    pub fn store(&self, prefix: &str, tensors: &mut Tensors) -> Result<()> {
        for ((name, shape), layer) in self.architecture.layers().zip(&self.layers) {
            tensors.insert(format!("{prefix}.{name}.conv.weight"), layer.weights.permute((3, 2, 0, 1))?);
            tensors.insert(format!("{prefix}.{name}.norm.weight"), layer.norm.get(0)?);
            tensors.insert(format!("{prefix}.{name}.norm.bias"), layer.norm.get(1)?);
            tensors.put(&format!("{prefix}.{name}.norm.running_mean"), layer.running.mean.clone(), &[shape.outputs])?;
            tensors.put(
                &format!("{prefix}.{name}.norm.running_var"),
                layer.running.variance.clone(),
                &[shape.outputs],
            )?;
        }
        let (classes, last) = (self.bias.elem_count(), self.architecture.last());
        let dense = self
            .dense
            .reshape((classes, self.architecture.branches, (), last.outputs))?
            .transpose(2, 3)?
            .flatten_from(1)?;
        tensors.insert(format!("{prefix}.dense.weight"), dense);
        tensors.insert(format!("{prefix}.dense.bias"), self.bias.as_detached_tensor());
        Ok(())
    }

    pub fn load(architecture: &Architecture, classes: usize, prefix: &str, tensors: &mut Tensors) -> Result<Self> {
        let variable = |tensor: Tensor| Var::from_tensor(&tensor.contiguous()?);
        let layer = |(name, shape): (String, Convolution)| -> Result<Layer> {
            let Convolution { inputs, outputs, kernel_rows, .. } = shape;
            let weights = tensors
                .take(&format!("{prefix}.{name}.conv.weight"), &[outputs, inputs, kernel_rows, KERNEL_COLUMNS])?;
            let mut norm = |part: &str| tensors.numbers(&format!("{prefix}.{name}.norm.{part}"), &[outputs]);
            let running = Statistics { mean: norm("running_mean")?, variance: norm("running_var")? };
            ensure!(
                running.variance.iter().all(|variance| *variance >= 0.0),
                "{prefix}.{name} has a negative variance"
            );
            let norm = Var::from_vec([norm("weight")?, norm("bias")?].concat(), (2, outputs), &Device::Cpu)?;
            Ok(Layer { shape, weights: variable(weights.permute((2, 3, 1, 0))?)?, norm, running })
        };
        let layers = architecture.layers().map(layer).collect::<Result<_>>()?;
        let dense = tensors.take(&format!("{prefix}.dense.weight"), &[classes, architecture.dense_inputs()])?;
        let dense = dense
            .reshape((classes, architecture.branches, architecture.last().outputs, ()))?
            .transpose(2, 3)?
            .flatten_from(1)?;
        let bias = tensors.take(&format!("{prefix}.dense.bias"), &[classes])?;
        Ok(Self { architecture: architecture.clone(), layers, dense: variable(dense)?, bias: variable(bias)? })
    }
}
