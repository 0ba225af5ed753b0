//! The methods that a model can use.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};

use super::cnn::{Architecture, Scheme};
use crate::{burst::Grid, cell::Cell, features::Kind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Default,
    DctfIndexSc,
    DctfIndexMc,
    DctfGroupSc,
    DctfGroupMc,
    Fde,
    IqKnn,
}

const TABLE: [(Method, &str, Kind); 7] = [
    (Method::Default, "default", Kind::Fingerprint),
    (Method::DctfIndexSc, "dctf-index-sc", Kind::OneDctf),
    (Method::DctfIndexMc, "dctf-index-mc", Kind::ThreeDctfs),
    (Method::DctfGroupSc, "dctf-group-sc", Kind::OneDctf),
    (Method::DctfGroupMc, "dctf-group-mc", Kind::ThreeDctfs),
    (Method::Fde, "fde", Kind::Samples),
    (Method::IqKnn, "iq-knn", Kind::Imbalance),
];

impl Method {
    pub fn all() -> [Self; 7] {
        TABLE.map(|(method, ..)| method)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn features(self) -> Kind {
        TABLE[self as usize].2
    }

    /// The networks of a method that has any.
    pub(super) fn networks(self, cell: &Cell) -> Option<(Architecture, Scheme)> {
        Some(match self {
            Self::DctfIndexSc => (Architecture::for_images(1), Scheme::ByPreamble),
            Self::DctfIndexMc => (Architecture::for_images(3), Scheme::ByPreamble),
            Self::DctfGroupSc => (Architecture::for_images(1), Scheme::ByRoot),
            Self::DctfGroupMc => (Architecture::for_images(3), Scheme::ByRoot),
            Self::Fde => (Architecture::for_samples(Grid::of(cell).len), Scheme::One),
            Self::Default | Self::IqKnn => return None,
        })
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let method = Self::all().into_iter().find(|method| method.name() == name);
        method.with_context(|| format!("{name:?} is not one of {}", Self::all().map(Self::name).join(", ")))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
