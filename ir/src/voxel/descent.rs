//! Which colours were mixed from which, so that a variant can follow a colour into all its shades.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::color::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Towards {
    /// A colour of the script's, which a variant may replace too.
    Given(Color),
    /// The black of `darken`, say, which stays.
    Fixed(Color),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Mix {
    from: Color,
    towards: Towards,
    share_bits: u64,
    is_of_pattern: bool,
}

/// The mixes in the order that they were made, so each comes after those of its colours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Descent(IndexSet<Mix, FxBuildHasher>);

impl Towards {
    fn color(self) -> Color {
        let (Self::Given(color) | Self::Fixed(color)) = self;
        color
    }
}

impl Descent {
    pub(crate) fn mix(&mut self, from: Color, towards: Towards, share: f64, is_of_pattern: bool) -> Color {
        let mixed = from.mix(towards.color(), share);
        if mixed != from && mixed != towards.color() {
            self.0.insert(Mix { from, towards, share_bits: share.to_bits(), is_of_pattern });
        }
        mixed
    }

    pub(crate) fn take_in(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    /// Adds what was mixed from them to some replacements. `of_materials` are the main colours of materials that are
    /// replaced. Only what a script has mixed from those follows, since another material may have the same colour.
    pub(crate) fn follow(&self, swaps: &mut FxHashMap<Color, Color>, of_materials: &FxHashMap<Color, Color>) {
        for &Mix { from, towards, share_bits, is_of_pattern } in &self.0 {
            let new =
                |old: Color| *swaps.get(&old).or(of_materials.get(&old).filter(|_| !is_of_pattern)).unwrap_or(&old);
            let ends = [from, towards.color()];
            let new_ends = [new(from), if let Towards::Given(given) = towards { new(given) } else { ends[1] }];
            if new_ends != ends {
                let [old, new] = [ends, new_ends].map(|[from, to]| from.mix(to, f64::from_bits(share_bits)));
                swaps.entry(old).or_insert(new);
            }
        }
    }
}
