//! The `vxs`, `voxel` and `voxel-anim` commands: all of the compiler's work with files, sockets and the terminal.
//!
//! This library exists so that the three binaries can share it, and has no stable interface. Programs should use
//! `vxs-lang`, `vxs-ir` and the back ends.

mod command;
mod lsp;
mod pipeline;
mod system;
mod viewer;
mod workspace;

pub use self::command::main;
pub use self::system::tool::Tool;
