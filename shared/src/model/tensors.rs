//! The named tensors of a model file, checked as they are taken.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};

#[derive(Default)]
pub struct Tensors(BTreeMap<String, Tensor>);

impl Tensors {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?.into_iter().collect()))
    }

    pub fn to_bytes(&self, metadata: HashMap<String, String>) -> Result<Vec<u8>> {
        Ok(safetensors::serialize(&self.0, Some(metadata))?)
    }

    pub fn insert(&mut self, name: String, tensor: Tensor) {
        self.0.insert(name, tensor);
    }

    pub fn put(&mut self, name: &str, numbers: Vec<f32>, shape: &[usize]) -> Result<()> {
        self.insert(name.into(), Tensor::from_vec(numbers, shape, &Device::Cpu)?);
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The elements in a tensor, or 0 if there is none of that name.
    pub fn len_of(&self, name: &str) -> usize {
        self.0.get(name).map_or(0, Tensor::elem_count)
    }

    pub fn numbers(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.0.remove(name).with_context(|| format!("the tensor {name} is missing"))?;
        ensure!(tensor.dims() == shape, "the tensor {name} has the shape {:?}, but must have {shape:?}", tensor.dims());
        ensure!(tensor.dtype() == DType::F32, "the tensor {name} holds {:?}, but must hold F32", tensor.dtype());
        let numbers = tensor.flatten_all()?.to_vec1::<f32>()?;
        ensure!(numbers.iter().all(|number| number.is_finite()), "the tensor {name} holds a NaN or an infinity");
        Ok(numbers)
    }

    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Tensor> {
        Ok(Tensor::from_vec(self.numbers(name, shape)?, shape, &Device::Cpu)?)
    }

    /// A tensor that nothing took would be silently ignored, and the model would not be the one that was meant.
    pub fn finish(self) -> Result<()> {
        // PyTorch saves this counter with every batch norm; it plays no part in inference.
        match self.0.keys().find(|name| !name.ends_with(".num_batches_tracked")) {
            Some(name) => bail!("the tensor {name} has no place in this method's model"),
            None => Ok(()),
        }
    }
}
