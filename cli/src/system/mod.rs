//! The process, its files, and what it prints.

pub(crate) mod backup;
mod brief;
pub(crate) mod fence;
pub(crate) mod files;
pub(crate) mod process;
pub(crate) mod progress;
pub(crate) mod report;
pub(crate) mod tool;
pub(crate) mod watch;
