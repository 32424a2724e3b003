//! Pictures made to be read: overlays, sheets with rulers, filmstrips, movies and sprite sheets.

mod canvas;
mod game;
mod moments;
mod overlay;
mod sheet;

pub use self::moments::{Posing, Sprites};
pub(crate) use self::overlay::annotate;
