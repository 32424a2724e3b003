//! Pictures made to be read: overlays, sheets with rulers, filmstrips, movies and sprite sheets.

mod canvas;
mod contact;
mod game;
mod labels;
mod moments;
mod overlay;
mod sheet;
mod telling;

pub use self::contact::Thumbnail;
pub use self::moments::{Posing, Sprites};
pub(crate) use self::overlay::annotate;

use crate::Shot;

/// A shot for a tile that is laid on paper, among labels.
fn on_paper(shot: &Shot) -> Shot {
    let mut shot = Shot { is_cropped: false, ..shot.clone() };
    shot.studio.backdrop = Some(vxs_ir::Background::Transparent);
    shot
}
