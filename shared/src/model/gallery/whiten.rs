//! A Candle operation that Candle lacks: whitening by a covariance's Cholesky factor.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, bail};

use crate::dsp::Cholesky;

/// Takes each row of a matrix to coordinates in which the covariance is the identity.
pub struct Whiten(pub Cholesky<f32>);

impl CustomOp1 for Whiten {
    fn name(&self) -> &'static str {
        "whiten"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let Some((start, end)) = layout.contiguous_offsets() else { bail!("whiten needs contiguous rows") };
        let mut rows = storage.as_slice::<f32>()?[start..end].to_vec();
        self.0.whiten(&mut rows);
        Ok((CpuStorage::F32(rows), layout.shape().clone()))
    }
}
