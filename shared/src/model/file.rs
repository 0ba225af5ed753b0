//! A model as a safetensors file, with its description in the file's metadata.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Classifier, Description, Method, Model, Tensors, cnn::Networks, gallery::Gallery, neighbours::Neighbours};
use crate::features::fingerprint::Knots;

pub const FORMAT_VERSION: u32 = 1;
/// Over ten times a model of 64 three-branch networks for 50 handsets.
pub const MAX_MODEL_BYTES: usize = 1 << 30;
const METADATA_KEY: &str = "prachprint";

impl Model {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let tensors = match &self.classifier {
            Classifier::Gallery(gallery) => gallery.to_tensors()?,
            Classifier::Networks(networks) => networks.to_tensors()?,
            Classifier::Neighbours(neighbours) => neighbours.to_tensors()?,
        };
        tensors.to_bytes([(METADATA_KEY.into(), serde_json::to_string(&self.description)?)].into())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let description = Description::of_file(bytes)?;
        let Description { method, cell, labels, .. } = &description;
        let mut tensors = Tensors::from_bytes(bytes)?;
        let classifier = match method.networks(cell) {
            Some((architecture, scheme)) => {
                Networks::from_tensors(&mut tensors, &architecture, scheme, labels.len()).map(Classifier::Networks)
            }
            None if *method == Method::IqKnn => {
                Neighbours::from_tensors(&mut tensors, 2, labels.len()).map(Classifier::Neighbours)
            }
            None => Gallery::from_tensors(&mut tensors, labels.len(), &Knots::of(cell)).map(Classifier::from),
        };
        let classifier = classifier.and_then(|classifier| tensors.finish().map(|()| classifier));
        Ok(Self { classifier: classifier.with_context(|| format!("this is not a whole {method} model"))?, description })
    }
}

impl Description {
    /// Reads the description alone.
    pub fn of_file(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        ensure!(bytes.len() <= MAX_MODEL_BYTES, "the model is over the limit of {} MiB", MAX_MODEL_BYTES >> 20);
        let (_, header) =
            safetensors::SafeTensors::read_metadata(bytes).context("this is not a whole safetensors file")?;
        let text = header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
        let text = text.context("this is not a prachprint model: its metadata has no \"prachprint\" entry")?;
        let Versioned { format_version } = serde_json::from_str(text).context("the model's description is damaged")?;
        ensure!(
            format_version == FORMAT_VERSION,
            "the model has format version {format_version}, and this prachprint reads version {FORMAT_VERSION}: \
             upgrade prachprint"
        );
        let description: Self = serde_json::from_str(text).context("the model's description is damaged")?;
        description.check()?;
        Ok(description)
    }
}
