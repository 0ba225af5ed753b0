//! The methods that a model can use.

use super::cnn::{Architecture, Scheme};
use crate::{burst::Grid, cell::Cell, features::Kind, named::named_enum};

named_enum! {
    #[derive(Default, Hash)]
    #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
    pub enum Method {
        #[default]
        Default = "default",
        DctfIndexSc = "dctf-index-sc",
        DctfIndexMc = "dctf-index-mc",
        DctfGroupSc = "dctf-group-sc",
        DctfGroupMc = "dctf-group-mc",
        Fde = "fde",
        IqKnn = "iq-knn",
    }
}

impl Method {
    pub fn features(self) -> Kind {
        match self {
            Self::Default => Kind::Fingerprint,
            Self::DctfIndexSc | Self::DctfGroupSc => Kind::OneDctf,
            Self::DctfIndexMc | Self::DctfGroupMc => Kind::ThreeDctfs,
            Self::Fde => Kind::Samples,
            Self::IqKnn => Kind::Imbalance,
        }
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
