//! How a picture is taken.

use vxs_ir::{Background, Color, PartId};

use crate::{Direction, View};

/// The camera's place, and what is added to the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// Where the camera looks from.
    pub direction: Direction,
    /// Whether a single picture or a movie takes a direction and a perspective that suit the model, in place of these.
    pub suits_model: bool,
    /// Pixels across the picture, or each tile. It is held within [`Shot::SIZES`].
    pub size: usize,
    /// Pixels down, if it is not square.
    pub height: Option<usize>,
    /// The scale. By default the model fills the picture.
    pub pixels_per_voxel: Option<u16>,
    /// Whether the picture is cut down, or grown, to just hold the model.
    pub is_cropped: bool,
    /// The field of view from top to bottom, in degrees. By default the camera is orthographic.
    pub perspective: Option<f64>,
    /// The index of a part to frame, in place of the whole model.
    pub focus: Option<PartId>,
    /// The point that the model turns about, at one scale for all its clips and directions.
    pub anchor: Option<Anchor>,
    /// The look.
    pub style: Style,
    /// The light, for [`Style::Studio`].
    pub studio: Studio,
    /// The shades that a colour may take, for [`Style::Pixel`]. With 0, only the palette's colours are used.
    pub shades: u8,
    /// The colour of a line around the model, for [`Style::Pixel`].
    pub outline: Option<Color>,
    /// Whether the model stands on a chequered floor at y = 0.
    pub has_ground: bool,
    /// Whether it is night: dim, with night colours glowing and lamps lit.
    pub is_night: bool,
    /// The marks to draw.
    pub overlays: Vec<Overlay>,
    /// The index of a part to show by itself, unposed.
    pub only_part: Option<PartId>,
    /// Whether the clips that play by themselves go on under the one that is shown.
    pub auto_plays: bool,
}

/// The light and the effort of a path-traced picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Studio {
    /// Paths of light for each pixel where it is noisy, and down to a quarter of them elsewhere. By default, 32, or 16 for a large picture.
    pub samples: Option<u16>,
    /// Where the sun is. By default it is above and to the left of the camera, and a rim light faces it.
    pub sun: Option<Direction>,
    /// How wide the sun is, in degrees.
    pub sun_size: f64,
    /// In stops: 1 doubles the light.
    pub exposure: f64,
    /// What is under and behind the model. By default it has the script's background colour, or else one that suits the model.
    pub backdrop: Option<Background>,
    /// How much what is nearer or further than the picture's middle is blurred. At 1, the model looks like a miniature.
    pub focus_blur: f64,
    /// Whether halos and bright edges are left out, so that the light itself can be measured.
    #[doc(hidden)]
    pub is_bare: bool,
}

vxs_ir::choice! {
    #[non_exhaustive]
    pub enum Style {
        /// Quick, in its own colours, with shadows, dim recesses and a hint of edges.
        Preview = "preview",
        /// In one light grey with outlines, to judge its form.
        Clay = "clay",
        /// Path-traced, on a backdrop.
        Studio = "studio",
        /// With hard edges and a few shades, for a 2D game.
        Pixel = "pixel",
    }
}

vxs_ir::choice! {
    #[non_exhaustive]
    pub enum Anchor {
        /// The origin that the script states, or else its point (0, 0, 0).
        Origin = "origin",
        /// The ground under the first root's pivot, or under its middle if it has none.
        Pivot = "pivot",
    }
}

vxs_ir::choice! {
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
    pub const SIZES: std::ops::RangeInclusive<usize> = 16..=8192;

    pub(crate) fn sides(&self) -> [usize; 2] {
        [self.size, self.height.unwrap_or(self.size)].map(|side| side.clamp(*Self::SIZES.start(), *Self::SIZES.end()))
    }

    pub(crate) fn shorter_side(&self) -> f64 {
        self.sides()[0].min(self.sides()[1]) as f64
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
            suits_model: false,
            size: 512,
            height: None,
            pixels_per_voxel: None,
            is_cropped: false,
            perspective: None,
            focus: None,
            anchor: None,
            style: Style::Preview,
            studio: Studio::default(),
            shades: 3,
            outline: None,
            auto_plays: false,
            has_ground: false,
            is_night: false,
            overlays: Vec::new(),
            only_part: None,
        }
    }
}

impl Default for Studio {
    fn default() -> Self {
        Self {
            samples: None,
            sun: None,
            sun_size: 14.0,
            exposure: 0.0,
            backdrop: None,
            focus_blur: 0.0,
            is_bare: false,
        }
    }
}
