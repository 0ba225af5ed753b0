//! Convolution, batch norm, ReLU and max pooling as one Candle operation.
//!
//! Candle's own convolution is slow in a browser, and its max-pool gradient is wrongly scaled where values tie.

use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp3, Device, Layout, Result, Shape, Tensor, bail};

use super::{
    kernels::Convolution,
    pooling::{Affine, add_moments, add_norm_gradient, pool, unpool},
};

/// As in PyTorch.
const EPSILON: f32 = 1e-5;

/// Each channel's mean and variance.
#[derive(Clone)]
pub struct Statistics {
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
}

impl Statistics {
    fn inverse_deviation(&self, channel: usize) -> f32 {
        (self.variance[channel] + EPSILON).sqrt().recip()
    }

    /// `norm` holds the learnt scales, then the learnt shifts.
    fn affine(&self, norm: &[f32]) -> Affine {
        let (gains, biases) = norm.split_at(self.mean.len());
        let scale: Vec<f32> =
            gains.iter().enumerate().map(|(channel, gain)| gain * self.inverse_deviation(channel)).collect();
        Affine {
            shift: (0..scale.len()).map(|channel| biases[channel] - self.mean[channel] * scale[channel]).collect(),
            scale,
        }
    }
}

/// What the forward pass of training leaves for the backward pass.
pub struct Trace {
    pub statistics: Statistics,
    convolved: Vec<f32>,
}

pub enum Mode {
    Inference(Statistics),
    Training(Arc<OnceLock<Trace>>),
}

/// Takes images by batch, row, column and channel; the convolution's weights; and the norm's scales and shifts.
pub struct Block {
    pub shape: Convolution,
    pub mode: Mode,
}

fn contiguous<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("a block needs contiguous tensors") };
    Ok(&storage.as_slice()?[start..end])
}

impl Block {
    fn infer(&self, images: &[f32], weights: &[f32], affine: &Affine, pooled: &mut [f32]) {
        let shape = &self.shape;
        let mut convolved = vec![0.0; shape.output_len()];
        for (image, pooled) in images.chunks(shape.input_len()).zip(pooled.chunks_mut(shape.pooled_len())) {
            shape.forward(image, weights, &mut convolved);
            pool(shape, &convolved, affine, pooled);
        }
    }

    fn train(&self, images: &[f32], weights: &[f32], norm: &[f32], pooled: &mut [f32]) -> Trace {
        let shape = &self.shape;
        let mut convolved = vec![0.0; images.len() / shape.inputs * shape.outputs];
        let mut sums = vec![(0.0, 0.0); shape.outputs];
        for (image, convolved) in images.chunks(shape.input_len()).zip(convolved.chunks_mut(shape.output_len())) {
            shape.forward(image, weights, convolved);
            add_moments(convolved, &mut sums);
        }
        let count = (images.len() / shape.inputs) as f64;
        let statistics = Statistics {
            mean: sums.iter().map(|(sum, _)| (sum / count) as f32).collect(),
            variance: sums
                .iter()
                .map(|(sum, squares)| (squares / count - (sum / count).powi(2)).max(0.0) as f32)
                .collect(),
        };
        let affine = statistics.affine(norm);
        for (convolved, pooled) in convolved.chunks(shape.output_len()).zip(pooled.chunks_mut(shape.pooled_len())) {
            pool(shape, convolved, &affine, pooled);
        }
        Trace { statistics, convolved }
    }
}

impl CustomOp3 for Block {
    fn name(&self) -> &'static str {
        "convolution-block"
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        at_a: &Layout,
        b: &CpuStorage,
        at_b: &Layout,
        c: &CpuStorage,
        at_c: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (images, weights, norm) = (contiguous(a, at_a)?, contiguous(b, at_b)?, contiguous(c, at_c)?);
        let batch = images.len() / self.shape.input_len();
        let mut pooled = vec![0.0; batch * self.shape.pooled_len()];
        match &self.mode {
            Mode::Inference(statistics) => self.infer(images, weights, &statistics.affine(norm), &mut pooled),
            Mode::Training(trace) => drop(trace.set(self.train(images, weights, norm, &mut pooled))),
        }
        let (rows, columns) = self.shape.pooled();
        Ok((CpuStorage::F32(pooled), (batch, rows, columns, self.shape.outputs).into()))
    }

    fn bwd(
        &self,
        images: &Tensor,
        weights: &Tensor,
        norm: &Tensor,
        _pooled: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let Mode::Training(trace) = &self.mode else { bail!("inference has no gradient") };
        let Some(Trace { statistics, convolved }) = trace.get() else { bail!("the forward pass has not run") };
        let numbers = |tensor: &Tensor| tensor.flatten_all()?.to_vec1::<f32>();
        let (shape, outputs) = (&self.shape, self.shape.outputs);
        let (image_values, gradient, affine) =
            (numbers(images)?, numbers(gradient)?, statistics.affine(&numbers(norm)?));
        let batch = || convolved.chunks(shape.output_len()).zip(gradient.chunks(shape.pooled_len()));

        let mut norm_gradient = vec![0.0; 2 * outputs];
        let (gain_gradient, bias_gradient) = norm_gradient.split_at_mut(outputs);
        for (convolved, gradient) in batch() {
            add_norm_gradient(shape, convolved, &affine, &statistics.mean, gradient, [gain_gradient, bias_gradient]);
        }
        (0..outputs).for_each(|channel| gain_gradient[channel] *= statistics.inverse_deviation(channel));

        // Through the batch's mean and variance, every value has a gradient that is affine in itself.
        let (scale, count) = (&affine.scale, (convolved.len() / outputs) as f32);
        let slope =
            |channel: usize| -scale[channel] * statistics.inverse_deviation(channel) * gain_gradient[channel] / count;
        let intercept = |channel: usize| {
            -scale[channel] * bias_gradient[channel] / count - slope(channel) * statistics.mean[channel]
        };
        let through_statistics =
            Affine { scale: (0..outputs).map(slope).collect(), shift: (0..outputs).map(intercept).collect() };

        let (reversed, reversed_weights) = shape.reversed(&numbers(weights)?);
        let mut weight_gradient = vec![0.0; reversed_weights.len()];
        let mut image_gradient = images.track_op().then(|| vec![0.0; image_values.len()]);
        let mut convolved_gradient = vec![0.0; shape.output_len()];
        for (index, (image, (convolved, gradient))) in image_values.chunks(shape.input_len()).zip(batch()).enumerate() {
            unpool(shape, convolved, [&affine, &through_statistics], gradient, &mut convolved_gradient);
            shape.add_weight_gradient(image, &convolved_gradient, &mut weight_gradient);
            if let Some(image_gradient) = &mut image_gradient {
                reversed.forward(
                    &convolved_gradient,
                    &reversed_weights,
                    &mut image_gradient[index * image.len()..][..image.len()],
                );
            }
        }
        let like = |tensor: &Tensor, values: Vec<f32>| Tensor::from_vec(values, tensor.shape(), &Device::Cpu);
        Ok((
            image_gradient.map(|values| like(images, values)).transpose()?,
            Some(like(weights, weight_gradient)?),
            Some(like(norm, norm_gradient)?),
        ))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;
    use crate::random::Random;

    fn draw(shape: &[usize], blank_share: f64, random: &mut Random) -> Var {
        let values =
            (0..shape.iter().product()).map(|_| if random.chance(blank_share) { 0.0 } else { random.normal() as f32 });
        Var::from_vec(values.collect(), shape, &Device::Cpu).unwrap()
    }

    #[test]
    fn inference_matches_candles_own_layers() -> Result<()> {
        let random = &mut Random::new(1, 0);
        let shape = Convolution { rows: 9, columns: 11, inputs: 8, outputs: 16, kernel_rows: 3 };
        let (images, weights, norm) =
            (draw(&[2, 9, 11, 8], 0.0, random), draw(&[3, 3, 8, 16], 0.0, random), draw(&[2, 16], 0.0, random));
        let statistics = Statistics { mean: vec![0.5; 16], variance: vec![4.0 - EPSILON; 16] };
        let ours = images.apply_op3_no_bwd(&weights, &norm, &Block { shape, mode: Mode::Inference(statistics) })?;
        let convolved = images.permute((0, 3, 1, 2))?.contiguous()?.conv2d(
            &weights.permute((3, 2, 0, 1))?.contiguous()?,
            1,
            1,
            1,
            1,
        )?;
        let per_channel = |row: usize| norm.get(row)?.reshape((1, 16, 1, 1));
        let theirs = ((convolved - 0.5)? / 2.0)?
            .broadcast_mul(&per_channel(0)?)?
            .broadcast_add(&per_channel(1)?)?
            .relu()?
            .max_pool2d(2)?;
        assert!((ours - theirs.permute((0, 2, 3, 1))?)?.abs()?.max_all()?.to_scalar::<f32>()? < 1e-4);
        Ok(())
    }

    /// The first case is mostly blank, as a DCTF is, so most of its pools are ties.
    #[test]
    fn every_gradient_matches_finite_differences() -> Result<()> {
        let random = &mut Random::new(2, 0);
        for (rows, inputs, outputs, blank_share) in
            [(7, 1, 8, 0.95), (6, 8, 16, 0.0), (4, 16, 32, 0.0), (1, 16, 16, 0.0)]
        {
            let shape = Convolution { rows, columns: 9, inputs, outputs, kernel_rows: rows.min(3) };
            let images = draw(&[3, rows, 9, inputs], blank_share, random);
            let arguments = [
                if inputs == 1 { images.as_detached_tensor() } else { images.into_inner() },
                draw(&[shape.kernel_rows, 3, inputs, outputs], 0.0, random).into_inner(),
                draw(&[2, outputs], 0.0, random).into_inner(),
            ];
            let probe = draw(&[3, shape.pooled().0, shape.pooled().1, outputs], 0.0, random).as_detached_tensor();
            let loss = |[images, weights, norm]: &[Tensor; 3]| {
                (images.apply_op3(weights, norm, Block { shape, mode: Mode::Training(Arc::default()) })? * &probe)?
                    .sum_all()
            };
            let gradients = loss(&arguments)?.backward()?;
            for which in usize::from(inputs == 1)..3 {
                let gradient = gradients.get(&arguments[which]).unwrap();
                let length = gradient.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>()?;
                let direction = ((gradient / f64::from(length))?
                    + (draw(gradient.dims(), 0.0, random).as_tensor() / (gradient.elem_count() as f64).sqrt())?)?;
                let loss_at = |step: f64| {
                    let mut moved = arguments.clone();
                    moved[which] = (&moved[which] + (&direction * step)?)?;
                    loss(&moved)?.to_scalar::<f32>()
                };
                let (measured, claimed) = (
                    (loss_at(4e-4)? - loss_at(-4e-4)?) / 8e-4,
                    (gradient * &direction)?.sum_all()?.to_scalar::<f32>()?,
                );
                assert!(
                    (measured - claimed).abs() < 0.02 * length,
                    "{shape:?}, argument {which}: {measured} against {claimed}"
                );
            }
        }
        Ok(())
    }
}
