//! The builder's interiors and damage, which are worked out from all the parts together, unposed.
//!
//! A joint can uncover any cell on a part's own surface, so those cells keep their colours even where another part
//! buries them. Their interior materials are stored separately, and are written only when a cut exposes them.

use std::sync::Arc;

use super::Builder;
use crate::base::{Code, Diagnostic, Order, Origin};
use crate::geometry::Transform;
use crate::program::model::Severed;
use crate::rig::{PartId, Rig};
use crate::sculpt::{Action, Mode, Operation, Patch, Site, Stroke};
use crate::voxel::{Exhausted, Grid, MEMBER, Meter, Paint, Reach};

/// The layers of a body, from the outside in.
#[derive(Clone, Debug)]
pub struct Layering {
    /// The part whose branch is the body. By default it is the whole model.
    pub top: Option<PartId>,
    /// How many layers keep their sculpted colours. At least 1 does.
    pub skin: u32,
    /// Each layer below those, with its thickness. The last goes all the way in.
    pub layers: Vec<(Paint, u32)>,
    /// The paint for the buried cells that a joint can uncover. By default they keep their colours.
    pub cover: Option<Paint>,
}

#[derive(Debug, Default)]
pub(super) struct Body {
    /// What each cell below the skin is made of.
    pub(super) interior: Grid,
    /// A cache of the body's cells. It stays valid while only the interior changes.
    shape: Option<Arc<BodyCells>>,
    severed: Vec<PartId>,
    work: u64,
}

#[derive(Debug)]
struct BodyCells {
    whole: Grid,
    /// The cells of `whole` that are not on its surface.
    buried: Grid,
    /// Each part's index, and its cells that are not on its own surface.
    inner: Vec<(PartId, Grid)>,
}

impl Body {
    pub(super) fn forget_shape(&mut self) {
        self.shape = None;
    }

    pub(super) fn has_severed(&self) -> bool {
        !self.severed.is_empty()
    }

    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// Moves the operations of each severed branch out of the model. Its parts stay in the rig, empty.
    pub(super) fn take_off_severed(&self, rig: &mut Rig, operations: &mut [Vec<Operation>]) -> Vec<Severed> {
        let mut tops = self.severed.clone();
        // The deepest go first, so that a severed piece does not include one that was severed from it.
        tops.order_by_key(|&top| std::cmp::Reverse(rig.lineage(top).count()));
        let take = |top: PartId| {
            let branch = rig.branch(top).into_iter();
            let parts =
                branch.map(|part| (part, std::mem::take(&mut operations[part]), rig.parts[part].fracture.take()));
            Severed { top, parts: parts.collect() }
        };
        tops.into_iter().map(take).collect()
    }
}

impl Builder {
    pub fn layer_interior(&mut self, layering: &Layering, origin: &Origin) -> Result<(), Diagnostic> {
        if self.is_passing_over() {
            return Ok(());
        }
        let shape = match layering.top {
            Some(top) => Arc::new(self.shape_of(&self.branch(top))?),
            None => self.whole_shape()?,
        };
        let (interior, cover) = self.metered(|_, meter| {
            let mut below = shape.buried.eroded(layering.skin.saturating_sub(1), |_| Reach::Faces, meter)?;
            let mut interior = Grid::default();
            for (paint, thickness) in &layering.layers {
                interior.overlay(below.painted(paint, meter)?)?;
                below = below.eroded(*thickness, |_| Reach::Faces, meter)?;
            }
            Ok((interior, layering.cover.as_ref().map(|paint| shape.buried.painted(paint, meter)).transpose()?))
        })?;
        let patches = self.metered(|this, meter| {
            let patch = |(part, inner): &(PartId, Grid)| {
                let mut written = interior.within(inner, meter)?;
                if let Some(cover) = &cover {
                    written.overlay(cover.within(this.sculpted(*part), meter)?.outside(inner, meter)?)?;
                }
                Ok((*part, Patch { written, ..Patch::default() }))
            };
            shape.inner.iter().map(patch).collect()
        })?;
        self.body.interior.overlay(interior)?;
        self.apply_patches(patches, origin)
    }

    /// Paints a shape into the body, below its surface. Its filter looks at the body as a whole.
    pub fn place_inside(&mut self, stroke: Stroke, transform: &Transform, origin: &Origin) -> Result<(), Diagnostic> {
        if self.is_passing_over() {
            return Ok(());
        }
        let shape = self.whole_shape()?;
        let painted =
            self.stroke_in(&shape.whole, Stroke { mode: Mode::Paint, ..stroke }, transform, self.volume)?.written;
        let (placed, patches) = self.metered(|_, meter| {
            let placed = painted.within(&shape.buried, meter)?;
            let patch = |(part, inner): &(PartId, Grid)| {
                Ok((*part, Patch { written: placed.within(inner, meter)?, ..Patch::default() }))
            };
            let patches = shape.inner.iter().map(patch).collect::<Result<_, _>>()?;
            Ok((placed, patches))
        })?;
        self.body.interior.overlay(placed)?;
        self.apply_patches(patches, origin)
    }

    /// Carves a shape out of every part, and shows the layers around it.
    pub fn wound(&mut self, stroke: Stroke, transform: &Transform, origin: &Origin) -> Result<(), Diagnostic> {
        if self.is_passing_over() {
            return Ok(());
        }
        let shape = self.whole_shape()?;
        let carved =
            self.stroke_in(&shape.whole, Stroke { mode: Mode::Carve, ..stroke }, transform, self.volume)?.cleared;
        let patches = self.metered(|this, meter| {
            let raw =
                this.body.interior.within(&carved.dilated(Reach::Faces, meter)?, meter)?.outside(&carved, meter)?;
            let patch = |part: PartId| {
                let own = this.sculpted(part);
                Ok((
                    part,
                    Patch { cleared: carved.within(own, meter)?, written: raw.within(own, meter)?, source: None },
                ))
            };
            this.parts.ids().map(patch).collect()
        })?;
        self.body.forget_shape();
        self.apply_patches(patches, origin)
    }

    /// Moves the voxels of a shape from `source` to another part.
    pub fn take(
        &mut self,
        [part, source]: [PartId; 2],
        stroke: Stroke,
        transform: &Transform,
        origin: &Origin,
    ) -> Result<(), Diagnostic> {
        if part == source {
            let error = Code::OutOfRange.error(format!("`{}` cannot take from itself", self.parts[part].part.name));
            return Err(error.with_hint("`source` is the part that has the voxels, and `part` the one that gets them"));
        }
        if self.is_passing_over() {
            return Ok(());
        }
        let scales = [source, part].map(|part| self.fineness(part));
        let grid = self.own_grid(source)?.clone();
        let transform = Transform::default().after(scales[0].to_model().inverse() * transform.forward())?;
        let stroke = Stroke { mode: Mode::Carve, ..stroke };
        let cleared = self.stroke_in(&grid, stroke, &transform, self.volume_of(source)?)?.cleared;
        let written = self.metered(|_, meter| {
            let taken = meter.charge(grid.bytes() / 64).and_then(|()| grid.within(&cleared, meter))?;
            if scales[0] == scales[1] { Ok(taken) } else { taken.resampled(scales) }
        })?;
        self.body.forget_shape();
        let taken =
            Patch { written, source: Some([source.index(), self.parts[source].operations.len()]), ..Patch::default() };
        self.apply_own_patches(vec![(part, taken), (source, Patch { cleared, ..Patch::default() })], origin)
    }

    /// Takes a part off with its descendants once the script has ended, and shows the layers on both sides of the cut.
    pub fn sever(&mut self, top: PartId, origin: &Origin) -> Result<(), Diagnostic> {
        if self.lineage(top).count() == 1 {
            let error = Code::OutOfRange
                .error(format!("`{}` is a root, so there is nothing to cut it from", self.parts[top].part.name));
            return Err(error.with_hint("name a part that has a parent"));
        }
        let piece = self.branch(top);
        let holder: Vec<_> = self.lineage(top).skip(1).collect();
        let [piece_cells, holder_cells] = [self.shape_of(&piece)?.whole, self.shape_of(&holder)?.whole];
        let patches: Vec<_> = self.metered(|this, meter| {
            let mut patches = Vec::new();
            for (side, other) in [(&piece, &holder_cells), (&holder, &piece_cells)] {
                let raw = this.body.interior.within(&other.dilated(Reach::Faces, meter)?, meter)?;
                for &part in side {
                    patches
                        .push((part, Patch { written: raw.within(this.sculpted(part), meter)?, ..Patch::default() }));
                }
            }
            Ok(patches)
        })?;
        self.body.severed.extend((!self.body.severed.contains(&top)).then_some(top));
        if patches.iter().all(|(_, patch)| patch.written.is_empty()) {
            Ok(())
        } else {
            self.apply_patches(patches, origin)
        }
    }

    fn branch(&self, top: PartId) -> Vec<PartId> {
        self.parts.ids().filter(|&part| self.lineage(part).any(|above| above == top)).collect()
    }

    /// The cells of some parts, as far as they have been worked out.
    pub(super) fn united(&self, parts: &[PartId], meter: &Meter) -> Result<Grid, Exhausted> {
        meter.draw(|set| parts.iter().try_for_each(|&part| set.fill_set(self.sculpted(part), Some(MEMBER))))
    }

    fn whole_shape(&mut self) -> Result<Arc<BodyCells>, Diagnostic> {
        if let Some(shape) = &self.body.shape {
            return Ok(shape.clone());
        }
        let shape = self.shape_of(&Vec::from_iter(self.parts.ids()))?;
        Ok(self.body.shape.insert(Arc::new(shape)).clone())
    }

    fn shape_of(&mut self, parts: &[PartId]) -> Result<BodyCells, Diagnostic> {
        parts.iter().try_for_each(|&part| self.grid(part).map(drop))?;
        self.metered(|this, meter| {
            let whole = this.united(parts, meter)?;
            let inner = parts.iter().map(|&part| Ok((part, this.sculpted(part).eroded(1, |_| Reach::Faces, meter)?)));
            Ok(BodyCells {
                inner: inner.collect::<Result<_, _>>()?,
                buried: whole.eroded(1, |_| Reach::Faces, meter)?,
                whole,
            })
        })
    }

    fn stroke_in(
        &mut self,
        grid: &Grid,
        stroke: Stroke,
        transform: &Transform,
        volume: crate::voxel::Volume,
    ) -> Result<crate::sculpt::Change, Diagnostic> {
        self.metered(|_, meter| {
            let site = Site::new(grid, transform, &volume);
            let change = stroke.change(&site)?;
            meter.charge(site.meter.spent() - grid.work()).map(|()| change)
        })
    }

    pub(super) fn metered<T>(
        &mut self,
        work: impl FnOnce(&Self, &Meter) -> Result<T, Exhausted>,
    ) -> Result<T, Diagnostic> {
        let meter = Meter::after(&Grid::default());
        meter.charge(self.body.work + 100 * self.parts.len() as u64)?;
        let outcome = work(self, &meter);
        self.body.work = meter.spent();
        Ok(outcome?)
    }

    /// Applies patches that are in the model's cells.
    pub(super) fn apply_patches(&mut self, patches: Vec<(PartId, Patch)>, origin: &Origin) -> Result<(), Diagnostic> {
        let refined = patches.into_iter().map(|(part, patch)| Ok((part, self.refined(part, patch)?)));
        let refined = refined.collect::<Result<_, Diagnostic>>()?;
        self.apply_own_patches(refined, origin)
    }

    /// Adds each patch that changes something as an operation. If none does, one is kept so that a lint can report it.
    fn apply_own_patches(&mut self, mut patches: Vec<(PartId, Patch)>, origin: &Origin) -> Result<(), Diagnostic> {
        let acts = |(_, patch): &(PartId, Patch)| !patch.written.is_empty() || !patch.cleared.is_empty();
        if patches.iter().any(acts) {
            patches.retain(acts)
        } else {
            patches.truncate(1)
        }
        for (part, patch) in patches {
            // The storage limit does not count patches, which stay in memory, so we charge their bytes as work.
            self.metered(|_, meter| meter.charge(patch.written.bytes() + patch.cleared.bytes()))?;
            let mut operation = Operation {
                action: Action::Patch(patch.into()),
                transform: Transform::default(),
                origin: origin.clone(),
            };
            self.admit(part, &mut operation)?;
            let draft = &mut self.parts[part];
            draft.masonries.push(&mut draft.operations, operation);
        }
        Ok(())
    }
}
