//! A rig's voxels as they stand at rest, for formats that have no joints.

use glam::{DAffine3, DVec3};

use super::Losses;
use crate::bake::{Baker, Baking};
use crate::base::Diagnostic;
use crate::geometry::{Bounds, Cell, CellMap, point};
use crate::program::Model;
use crate::rig::{Animation, PartId};
use crate::voxel::{Grid, SPACE};

/// All the parts as one, moved so that the volume starts at (0, 0, 0).
pub(super) struct Flat {
    pub(super) grid: Grid,
    /// The size of the box from the origin that holds the voxels. It is at least the model's volume.
    pub(super) size: Cell,
    pub(super) pivot: DVec3,
}

/// Puts each part, or one of its frames, where it rests.
pub(super) struct Resting<'a> {
    model: &'a Model,
    /// `None` if every part rests where it was sculpted, so that nothing needs baking.
    baker: Option<Baker<'a>>,
}

/// The voxels of some parts at rest, a later one winning, and where the grid's cell (0, 0, 0) is in the model.
pub fn merged(model: &Model, is_wanted: impl Fn(PartId) -> bool) -> Result<(Grid, Cell), Diagnostic> {
    if !is_unmoved(model) {
        let baked =
            Baker::new(model)?.bake_parts(&model.rig().rest_values(), 0.0, |part| is_wanted(part).then_some(None))?;
        return Ok((baked.grid, baked.origin));
    }
    let mut whole = Grid::default();
    for (_, grid) in PartId::enumerate(model.grids().iter()).filter(|(part, _)| is_wanted(*part)) {
        whole.overlay(grid.clone())?;
    }
    Ok((whole, [0; 3]))
}

/// The animation that a format with one timeline gets.
pub(super) fn first_clip<'a>(
    model: &'a Model,
    is_wanted: fn(&Animation) -> bool,
    losses: &mut Losses,
) -> Option<&'a Animation> {
    let mut clips = model.rig().animations.iter().filter(|animation| is_wanted(animation));
    let first = clips.next()?;
    losses.note(
        format!("more than one animation, so it has `{}`; --animation chooses another", first.name),
        clips.next().is_some(),
    );
    Some(first)
}

impl Flat {
    pub(super) fn of(model: &Model, losses: &mut Losses) -> Result<Self, Diagnostic> {
        losses.note("parts, so they are merged", model.grids().len() > 1);
        losses.note_motion(model);
        let still = Baking { animations: Some(Vec::new()), ..Baking::default() };
        let baked = (!is_unmoved(model)).then(|| model.baked(&still)).transpose()?;
        let model = baked.as_ref().unwrap_or(model);
        let canvas = canvas(model);
        let mut grid = merged(model, |_| true)?.0;
        if canvas.min != [0; 3] {
            grid = grid.moved(&SPACE, &CellMap::shift(canvas.min.map(|min| -min)), &SPACE)?;
        }
        Ok(Self { grid, size: canvas.size(), pivot: root_pivot(model) - point(canvas.min) })
    }
}

impl<'a> Resting<'a> {
    pub(super) fn new(model: &'a Model) -> Result<Self, Diagnostic> {
        Ok(Self { model, baker: (!is_unmoved(model)).then(|| Baker::new(model)).transpose()? })
    }

    /// The voxels, and where their grid's cell (0, 0, 0) is in the model.
    pub(super) fn part(&self, part: PartId, frame: Option<usize>) -> Result<(Grid, Cell), Diagnostic> {
        let Some(baker) = &self.baker else {
            return Ok((frame.map_or(&self.model.grids()[part], |frame| &self.model.frames()[frame]).clone(), [0; 3]));
        };
        let baked = baker.bake_parts(&self.model.rig().rest_values(), 0.0, |other| (other == part).then_some(frame))?;
        Ok((baked.grid, baked.origin))
    }
}

pub(super) fn canvas(model: &Model) -> Bounds {
    let volume = model.volume();
    Bounds::new(volume.min, volume.size().map(|side| side.max(1)))
}

pub(super) fn root_pivot(model: &Model) -> DVec3 {
    model.rig().parts.first().map_or(point([0; 3]), |root| root.pivot)
}

pub(super) fn is_unmoved(model: &Model) -> bool {
    model.rig().rest_pose().iter().all(|matrix| matrix.abs_diff_eq(DAffine3::IDENTITY, 1e-9))
}
