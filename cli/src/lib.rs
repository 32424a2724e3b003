//! A compiler for voxel models.
//!
//! [`compile`] turns the text of a `.vxs` script into an [`Asset`], which exports, draws and plays.
//!
//! ```
//! let text = "fill-box at=(0, 0, 0) size=(8, 8, 8) color=#a5783b";
//! let glb: Vec<u8> = vxs::compile("crate.vxs", text)?.glb()?;
//! assert!(glb.starts_with(b"glTF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each stage is a crate of its own, which is here under a short name:
//!
//! 1. [`lang`] parses and evaluates the script, to a program of operations and rig declarations.
//! 2. [`ir`] runs that program, to a model of voxels with a rig. It also poses, plays and lints the model.
//! 3. [`mesh`] turns the model into triangles and files.
//! 4. [`render`] draws pictures of it.
//!
//! With `default-features = false` this is the library alone: it reads no file, prints nothing, and builds without
//! clap, tokio or wgpu. The feature `wgpu` lets a renderer use a graphics adapter, and `commands` builds the binaries.

mod library;

#[cfg(feature = "commands")]
mod command;
#[cfg(feature = "commands")]
mod lsp;
#[cfg(feature = "commands")]
mod mcp;
#[cfg(feature = "commands")]
mod pipeline;
#[cfg(feature = "commands")]
mod system;
#[cfg(feature = "commands")]
mod viewer;
#[cfg(feature = "commands")]
mod workspace;

pub use {vxs_backend_mesh as mesh, vxs_backend_render as render, vxs_ir as ir, vxs_lang as lang};

pub use self::library::{Asset, Error, Problem, compile, compile_with};
// What the three binaries share.
#[cfg(feature = "commands")]
#[doc(hidden)]
pub use self::{command::main, system::process::Allocator, system::tool::Tool};
