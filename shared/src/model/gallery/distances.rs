//! A Candle operation that Candle lacks: squared distances under a covariance, from its Cholesky factor.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, bail};

use crate::dsp::{Cholesky, Matrix};

/// Takes a matrix with a point in each column, and gives each one's distance from `origin`.
pub struct Distances<'a> {
    pub origin: &'a [f32],
    pub covariance: &'a Cholesky<f32>,
}

impl CustomOp1 for Distances<'_> {
    fn name(&self) -> &'static str {
        "whitened-distances"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let Some((start, end)) = layout.contiguous_offsets() else { bail!("distances need a contiguous matrix") };
        let (_, points) = layout.shape().dims2()?;
        let mut errors = Matrix::from_columns(&storage.as_slice::<f32>()?[start..end], points);
        errors.subtract_row(self.origin);
        self.covariance.whiten(&mut errors);
        Ok((CpuStorage::F32(errors.row_energies()), points.into()))
    }
}
