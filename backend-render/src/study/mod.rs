//! Pictures made to be read: overlays, sheets with rulers, filmstrips, movies and sprite sheets.

mod canvas;
mod game;
mod motion;
mod overlay;
mod sheet;

pub use self::motion::{Motion, Sprites};
pub(crate) use self::overlay::annotate;
