//! Loading, compiling and writing artifacts: what the commands and the servers share.

pub(crate) mod artifacts;
pub(crate) mod authorship;
pub(crate) mod classic_files;
pub(crate) mod config;
pub(crate) mod depfile;
pub(crate) mod foreign;
pub(crate) mod former;
pub(crate) mod layout;
pub(crate) mod loader;
pub(crate) mod outputs;
pub(crate) mod project;
pub(crate) mod protected;
pub(crate) mod renderer;
mod sprite_index;
