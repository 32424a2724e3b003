//! How a picture is taken.

use crate::{Direction, View};

/// The camera's place, and what is added to the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// Where the camera looks from.
    pub direction: Direction,
    /// Pixels along each side of the picture, or of each tile. It is held within [`Shot::SIZES`].
    pub size: usize,
    /// Whether the model stands on a chequered floor at y = 0.
    pub has_ground: bool,
    /// Whether it is night: dim, with night colours glowing and lamps lit.
    pub is_night: bool,
    /// The marks to draw.
    pub overlays: Vec<Overlay>,
    /// The index of a part to show by itself, unposed.
    pub only_part: Option<usize>,
}

vxs_ir::choice! {
    /// Something to mark on a picture.
    #[non_exhaustive]
    pub enum Overlay {
        /// Each part's pivot.
        Pivots = "pivots",
        /// Each joint's axis, with an arrow the way that its value grows.
        Axes = "axes",
        /// Sockets, and parts without voxels.
        Sockets = "sockets",
        /// A colour for each part, with a legend.
        Parts = "parts",
        /// The cells that lints flag.
        Lints = "lints",
/// Colliders, markers, lamps, tags, the footprint, and a colour for each chunk.
Game = "game",
    }
}

impl Shot {
    /// The sizes that a picture can have.
    pub const SIZES: std::ops::RangeInclusive<usize> = 16..=2048;

    pub(crate) fn side(&self) -> usize {
        self.size.clamp(*Self::SIZES.start(), *Self::SIZES.end())
    }

    pub(crate) fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }
}

/// The classic tool's picture: 512×512, from the iso view.
impl Default for Shot {
    fn default() -> Self {
        Self {
            direction: View::Iso.into(),
            size: 512,
            has_ground: false,
            is_night: false,
            overlays: Vec::new(),
            only_part: None,
        }
    }
}
