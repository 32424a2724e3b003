//! The builder's declared palette, and taking every colour to it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Builder;
use crate::base::{Diagnostic, Origin, limits};
use crate::geometry::Transform;
use crate::sculpt::{Action, Edit, Operation};
use crate::voxel::{Color, Finish, Grid, Material, MaterialId, Swatches};

impl Builder {
    /// Adds to the colours that the model is meant to keep to. Their order is that of indices and texels in exports.
    pub fn declare_colors(&mut self, colors: impl IntoIterator<Item = Color>) {
        let declared = self.declared_colors.get_or_insert_default();
        let known: FxHashSet<_> = declared.iter().copied().collect();
        declared.extend(colors.into_iter().filter(|color| !known.contains(color)));
    }

    /// Has every colour of the finished model go to the declared one that looks nearest.
    pub fn snap_colors(&mut self, origin: Origin) {
        self.snap = Some(origin);
    }

    /// Returns the declared colours as materials, in order. Snapping comes last, so filters see colours as written.
    pub(super) fn settle_palette(&mut self, faults: &mut Vec<Diagnostic>) -> Vec<MaterialId> {
        let declared = self.declared_colors.clone().unwrap_or_default();
        if let Some(origin) = self.snap.clone() {
            faults.extend(self.snap_to(&declared, &origin).err().map(|fault| fault.from_origin(&origin)));
        }
        declared.into_iter().map(|color| self.palette.intern(color)).collect()
    }

    fn snap_to(&mut self, declared: &[Color], origin: &Origin) -> Result<(), Diagnostic> {
        const MOST_COMPARISONS: u64 = 500_000_000;
        if declared.len() as u64 * self.palette.iter().len() as u64 > MOST_COMPARISONS {
            let limit = format!("{} pairs of a colour and one of the palette's", limits::grouped(MOST_COMPARISONS));
            return Err(limits::exceeded("there are too many colours to snap", limit));
        }
        let swatches = Swatches::new(declared.iter().copied());
        let snapped = |&Material { color, finish, is_smooth, .. }: &Material| Material {
            is_smooth,
            finish: Finish { night: finish.night.map(|night| swatches.nearest(night)), ..finish },
            ..swatches.nearest(color).into()
        };
        let snapped: Vec<_> = self.palette.iter().map(|(_, material)| snapped(material)).collect();
        let snapped: Vec<_> = snapped.into_iter().map(|material| self.palette.intern(material)).collect();
        let mut swaps = BTreeMap::<_, Vec<_>>::new();
        for (from, &to) in (0..).map(MaterialId).zip(&snapped).filter(|(from, to)| from != *to) {
            swaps.entry(to).or_default().push(from);
        }
        if swaps.is_empty() {
            return Ok(());
        }
        self.body.interior = Grid::united([&self.body.interior], |_, material| snapped[material.0 as usize])?;
        let swaps = swaps.into_iter().map(|(to, from)| (from.into(), to.into())).collect();
        let action = Action::Edit(Edit::Recolor(swaps).into());
        let operation = Operation { action, transform: Transform::default(), origin: origin.clone() };
        self.parts.ids().try_for_each(|part| self.sculpt(part, operation.clone()))?;
        (0..self.frames.len()).try_for_each(|frame| self.sculpt_frame(frame, operation.clone()))
    }
}
