//! Pictures of voxel models.
//!
//! The camera turns a posed [`Subject`] into flat facets; a rasteriser, wgpu's or our own, finds the nearest facet at
//! each sample; and the lighting turns that into pixels. Only the middle step has two versions, so both draw the same
//! picture, apart from rare samples that lie on an edge. The CPU's pictures have the same bytes on every machine.
//!
//! The studio style traces paths through the voxels instead, always on the CPU.
//!
//! Sheets, filmstrips and the other studies are several such pictures, with marks drawn over them.
//!
//! This crate is plumbing: only what the `vxs` crate shows of it stays the same between releases.

mod bloom;
mod camera;
mod direction;
mod edges;
mod facet;
mod framing;
mod lens;
mod lighting;
mod movie;
mod picture;
mod portrait;
mod raster;
mod renderer;
mod scene;
mod shot;
mod studio;
mod study;

pub use direction::{Direction, View};
pub use lighting::night::{Lamp, Night};
pub use movie::Movie;
pub use picture::Picture;
pub use renderer::{Backend, Renderer};
pub use scene::Subject;
pub use shot::{Anchor, Overlay, Shot, Studio, Style};
pub use study::{Posing, Sprites, Thumbnail};
