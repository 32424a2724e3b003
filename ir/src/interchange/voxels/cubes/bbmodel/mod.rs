//! Blockbench's own projects. We read versions 4 and 5, and write version 4, which both open.

pub(super) mod read;
pub(super) mod write;
