//! What each method sees of an aligned burst.

mod baselines;
pub mod dctf;
pub mod fingerprint;

use anyhow::{Result, bail};

use self::{
    dctf::Part,
    fingerprint::{Fingerprint, Knots},
};
use crate::{
    align::{Aligned, References},
    burst::Burst,
    cell::Cell,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Fingerprint,
    OneDctf,
    ThreeDctfs,
    Samples,
    Imbalance,
}

#[derive(Clone)]
pub enum Features {
    Fingerprint(Fingerprint),
    /// One or three DCTFs, end to end.
    Images(Vec<u8>),
    Numbers(Vec<f32>),
}

impl Features {
    pub fn fingerprint(&self) -> Result<&Fingerprint> {
        match self {
            Self::Fingerprint(fingerprint) => Ok(fingerprint),
            _ => bail!("only the default method has fingerprints"),
        }
    }

    /// As a network takes them: images from 0 to 1, and complex numbers as pairs.
    pub fn numbers(&self) -> Vec<f32> {
        match self {
            Self::Fingerprint(fingerprint) => bytemuck::cast_slice(&fingerprint.values).to_vec(),
            Self::Images(pixels) => pixels.iter().map(|&pixel| f32::from(pixel) / 255.0).collect(),
            Self::Numbers(numbers) => numbers.clone(),
        }
    }
}

/// Holds what all of a cell's bursts share.
pub struct Extractor {
    references: References,
    knots: Knots,
}

impl Extractor {
    pub fn new(cell: &Cell) -> Self {
        Self { references: References::new(cell), knots: Knots::of(cell) }
    }

    pub fn references(&self) -> &References {
        &self.references
    }

    pub fn cell(&self) -> &Cell {
        self.references.cell()
    }

    pub fn align(&self, burst: &Burst) -> Aligned<'_> {
        Aligned::new(&self.references, burst)
    }

    pub fn extract(&self, kind: Kind, aligned: &Aligned) -> Features {
        let images = |parts: &[Part]| {
            let equalised = aligned.equalised(dctf::OVERSAMPLING);
            Features::Images(parts.iter().flat_map(|part| part.image(aligned, &equalised)).collect())
        };
        match kind {
            Kind::Fingerprint => Features::Fingerprint(Fingerprint::of(aligned, &self.knots)),
            Kind::OneDctf => images(&[Part::Whole]),
            Kind::ThreeDctfs => images(&Part::THREE),
            Kind::Samples => Features::Numbers(baselines::equalised_with_offset(aligned)),
            Kind::Imbalance => Features::Numbers(baselines::iq_imbalance(aligned).to_vec()),
        }
    }

    pub fn features(&self, kind: Kind, burst: &Burst) -> Features {
        self.extract(kind, &self.align(burst))
    }
}
