//! The builder's colours: mixing them, replacing them, and taking them all to a declared palette.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::base::{Diagnostic, Origin, limits};
use crate::geometry::Transform;
use crate::rig::Role;
use crate::sculpt::{Action, Edit, Operation};
use crate::voxel::{Color, Finish, Grid, Material, MaterialId, Swatches, Towards};

impl Builder {
    /// A mix of colours, which a variant will follow.
    pub fn mix(&mut self, from: Color, towards: Towards, share: f64) -> Color {
        self.palette.descent.mix(from, towards, share, false)
    }

    /// Replaces some colours, and all that were mixed from them or from the main colours `of_materials`, in lamps, ropes
    /// and particles. It returns what that makes of each material that changes, for the voxels.
    pub fn restyle(
        &mut self,
        swaps: &[(Color, Color)],
        of_materials: &[(Color, Color)],
    ) -> BTreeMap<MaterialId, MaterialId> {
        let [mut swaps, of_materials] =
            [swaps, of_materials].map(|pairs| FxHashMap::from_iter(pairs.iter().rev().copied()));
        self.palette.descent.follow(&mut swaps, &of_materials);
        let new = |old: Color| *swaps.get(&old).unwrap_or(&old);
        let mut changed = BTreeMap::new();
        for (id, old) in Vec::from_iter(self.palette.iter().map(|(id, material)| (id, *material))) {
            let own = Material {
                color: new(old.color),
                finish: Finish { night: old.finish.night.map(new), ..old.finish },
                ..old
            };
            changed.extend((own != old).then(|| (id, self.palette.intern(own))));
        }
        for (old, new) in &changed {
            let name = self.material_names.get(old).cloned();
            name.into_iter().for_each(|name| _ = self.material_names.entry(*new).or_insert(name));
        }
        self.life.materials().for_each(|own| *own = *changed.get(own).unwrap_or(own));
        for (item, _) in self.items.values_mut() {
            if let Role::Lamp { color, .. } = &mut item.role {
                *color = new(*color);
            }
        }
        changed
    }

    pub fn has_declared_colors(&self) -> bool {
        self.declared_colors.is_some()
    }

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
