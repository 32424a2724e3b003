//! Voxels to triangles.
//!
//! A [`Mesh`] covers exactly the exposed faces of a grid, once each, facing out. Its quads come in the same
//! order on every run and thread count. They may meet in T-junctions.
//!
//! [`write_part_glb`] writes one part for the classic client, and [`export`] a whole model for game engines.
//!
//! This crate is plumbing: only what the `vxs` crate shows of it stays the same between releases.

pub mod export;

mod glb;
mod greedy;
mod mesh;
mod part_glb;
mod quad;

pub use mesh::Mesh;
pub use part_glb::{VertexColors, write_part_glb};
use quad::QuadCount;
pub use quad::{Face, Lean, Quad};
