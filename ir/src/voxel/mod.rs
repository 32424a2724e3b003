//! Colours and materials, the grid that holds them, and the volume around it.

mod chart;
mod color;
mod descent;
mod grid;
mod nearness;
mod paint;
mod surface;
mod tiling;
mod volume;

pub(crate) use self::chart::{Chart, Charted};
pub use self::color::{Background, Color, Finish, Material, MaterialId, Palette};
pub use self::descent::Towards;
pub(crate) use self::grid::{
    ALL, BRICK_STEPS, Exhausted, GridWriter, MEMBER, Mask, Meter, NONE, ROW_STEPS, Reach, Run, SPACE, Surroundings,
    brick_bounds, cells_of, key_of, near,
};
pub use self::grid::{BRICK, Brick, DisjointSets, Fineness, Grid, GridReader, Key, Layer};
pub use self::nearness::Swatches;
pub(crate) use self::paint::Masonry;
pub use self::paint::{Paint, Recipe};
pub(crate) use self::surface::Walker;
pub use self::surface::{Bend, Side};
pub use self::tiling::Style;
pub use self::volume::Volume;
