//! Pictures of voxel models.
//!
//! The camera turns a [`Scene`] into flat facets; a rasteriser, wgpu's or our own, finds the nearest facet at each
//! sample; and the lighting turns that into pixels. Only the middle step has two versions, so both draw the same
//! picture, apart from rare samples that lie on an edge. The CPU's pictures have the same bytes on every machine.

mod camera;
mod facet;
mod lighting;
mod picture;
mod raster;
mod renderer;
mod scene;

pub use camera::View;
pub use picture::Picture;
pub use renderer::{Backend, Renderer};
pub use scene::Scene;
