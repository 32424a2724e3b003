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
//! | module | is for |
//! |---|---|
//! | [`lang`] | setting a script's `param`s, and loading what it imports |
//! | [`ir`] | reading the voxels and the rig, playing clips, baking poses, and voxel files |
//! | [`mesh`] | the formats and options of [`Asset::export`] |
//! | [`render`] | the renderer and the camera of [`Asset::draw`] |
//!
//! With `default-features = false` this is the library alone: it reads no file, prints nothing, and builds without
//! clap, tokio or wgpu. The feature `wgpu` lets a renderer use a graphics adapter, `commands` builds the binaries,
//! and `web` the compiler of the playground.

#![warn(missing_docs)]

mod library;

#[cfg(feature = "commands")]
mod command;
#[cfg(any(feature = "commands", feature = "web"))]
mod describe;
#[cfg(feature = "commands")]
mod lsp;
#[cfg(feature = "commands")]
mod mcp;
#[cfg(feature = "commands")]
mod pipeline;
#[cfg(feature = "web")]
mod playground;
#[cfg(feature = "commands")]
mod system;
#[cfg(feature = "commands")]
mod viewer;
#[cfg(feature = "commands")]
mod workspace;

/// What [`compile_with`] takes.
pub mod lang {
    #[doc(inline)]
    pub use vxs_lang::{Loader, NoImports, Options};
}

/// A compiled model: its voxels, its rig and its clips.
pub mod ir {
    #[doc(inline)]
    pub use vxs_ir::{
        Animation, Axis, Background, Bounds, Cell, Color, Diagnostic, Drive, Driver, Event, Grid, Joint, JointId,
        JointKind, Material, MaterialId, Model, Palette, Part, PartId, Player, Rig, Socket, Travel, Up,
    };
    #[doc(no_inline)]
    pub use vxs_ir::{DAffine3, DVec3};

    /// Turning a pose back into voxels.
    pub mod bake {
        #[doc(inline)]
        pub use vxs_ir::bake::{Baked, Baker, PoseCache};
    }

    /// Other programs' formats.
    pub mod interchange {
        /// Voxel files, such as `.vox`.
        pub mod voxels {
            #[doc(inline)]
            pub use vxs_ir::interchange::voxels::{
                Cropping, Edition, Format, Imported, Pictures, ReadOptions, WriteOptions, Written, read, write,
                write_with,
            };
        }
    }
}

/// Triangles.
pub mod mesh {
    /// What [`Asset::export`](crate::Asset::export) takes and gives.
    pub mod export {
        #[doc(inline)]
        pub use vxs_backend_mesh::export::{
            Anchor, Coloring, Engine, Export, Format, Forward, Layout, Meshing, Options,
        };
    }
}

/// What [`Asset::draw`] takes and gives.
pub mod render {
    #[doc(inline)]
    pub use vxs_backend_render::{Anchor, Backend, Direction, Overlay, Picture, Renderer, Shot, Studio, Style, View};
}

pub use self::library::{Asset, Error, Problem, compile, compile_with};
// For the binaries.
#[cfg(feature = "commands")]
#[doc(hidden)]
pub use self::{command::main, system::process::Allocator, system::tool::CALLED_AS};
