//! The stage that every generator of motion ends in. It chooses [`Moments`], the generator gives each joint's value at
//! them, and those [`Samples`] are reduced to keys.

mod fit;
mod moments;

pub(crate) use self::fit::Samples;
pub(super) use self::moments::{Moments, WIDEST_TURN};
