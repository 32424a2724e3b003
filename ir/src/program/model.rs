//! A checked program, and the voxels that it compiles to.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::builder::{Clash, Snapshot};
use super::{Allowance, Allowances};
use crate::animate::{Life, Memo, Unmet};
use crate::base::{Code, Diagnostic, Origin};
use crate::geometry::{Bounds, Cell};
use crate::rig::{PartId, Rig};
use crate::sculpt::{Operation, Sculptor, Usage};
use crate::voxel::{Background, Color, Grid, MaterialId, Meter, Palette, Volume};

/// Operations and rig declarations that a [`Builder`](crate::Builder) has checked.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) volume: Volume,
    pub(crate) is_rig: bool,
    pub(crate) palette: Palette,
    pub(crate) rig: Rig,
    pub(crate) operations: Vec<Vec<Operation>>,
    pub(crate) frame_operations: Vec<Vec<Operation>>,
    pub(crate) severed: Vec<Severed>,
    pub(crate) life: Life,
    /// If it has been brought to life, the count and the bounds that it had before. Its pieces overlap, and some rest far away.
    pub(crate) sculpted: Option<(u64, Option<Bounds>)>,
    /// What each cell below a body's skin is made of, even where a part shows a cover.
    pub(crate) interior: Grid,
    /// Whether it was read from a voxel file, and so has no statements for lints to point at.
    pub(crate) is_from_file: bool,
    pub(crate) planned_work: Option<u64>,
    /// The script's own warnings.
    pub(crate) notices: Vec<(String, Origin)>,
    pub(crate) unmet: Vec<Unmet>,
    pub(crate) clashes: Vec<Clash>,
    pub(crate) memo: Option<Memo>,
    pub(crate) snapshot: Option<Arc<Snapshot>>,
    pub(crate) rig_follows_voxels: bool,
    /// What a fault of the whole model points at: the volume, or else the start of the script.
    pub(crate) origin: Origin,
    pub(crate) allowances: Allowances,
    /// The colours that the model is meant to keep to, sorted.
    pub(crate) declared_colors: Option<Vec<Color>>,
    /// The declared palette, or that of the `.vox` file that it was read from, in order.
    pub(crate) color_order: Vec<MaterialId>,
    pub(crate) recolors_at_end: bool,
    /// The first declared material that has each tone.
    pub(crate) material_names: BTreeMap<MaterialId, String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Severed {
    pub(crate) top: PartId,
    /// Each part's index, with what has been taken from it.
    pub(crate) parts: Vec<(PartId, Vec<Operation>, Option<Arc<crate::rig::Fracture>>)>,
}

/// A program with the voxels of each part.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) program: Program,
    pub(crate) grids: Vec<Grid>,
    pub(crate) frames: Vec<Grid>,
}

impl Program {
    pub fn volume(&self) -> &Volume {
        &self.volume
    }

    /// Whether it is a rig, and not a static model whose one part is called `model`.
    pub fn is_rig(&self) -> bool {
        self.is_rig
    }

    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    pub fn declared_palette(&self) -> &[MaterialId] {
        if self.is_from_file { &[] } else { &self.color_order }
    }

    /// The tones of the declared materials, each with its material's name.
    pub fn material_names(&self) -> &BTreeMap<MaterialId, String> {
        &self.material_names
    }

    /// Whether a part's last operations may recolour or resample the finished model, and so change with the script.
    pub fn recolors_at_end(&self) -> bool {
        self.recolors_at_end
    }

    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The operations of the part at this index of the rig, in order.
    pub fn operations(&self, part: PartId) -> &[Operation] {
        &self.operations[part]
    }

    pub fn frame_operations(&self, frame: usize) -> &[Operation] {
        &self.frame_operations[frame]
    }

    /// The operations of each part and then of each frame, with the part that they are for.
    pub fn pieces(&self) -> Vec<(PartId, &[Operation])> {
        let owners = self.rig.part_ids().chain(self.rig.frames.iter().map(|frame| frame.part));
        owners.zip(self.operations.iter().chain(&self.frame_operations).map(Vec::as_slice)).collect()
    }

    /// The least work that its operations will take. It is `None` if anything in it was worked out from voxels.
    pub fn planned_work(&self) -> Option<u64> {
        self.planned_work
    }

    /// Its solved animations, if the builder was given those of an earlier program.
    pub fn memo(&self) -> Option<&Memo> {
        self.memo.as_ref()
    }

    /// Its voxels, if the builder was asked to keep them and the script needs them.
    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        self.snapshot.as_ref()
    }

    /// Whether its rig was fitted to the finished voxels, as a gait or a collider is.
    pub fn rig_follows_voxels(&self) -> bool {
        self.rig_follows_voxels
    }

    /// Runs the operations, with the parts spread over threads. Only a limit can make this fail.
    pub fn compile(self) -> Result<Model, Diagnostic> {
        let usage = Usage::default();
        let sculpt = |(part, operations): (PartId, &[Operation])| {
            let fineness = self.rig.parts[part].fineness;
            let volume = self.volume.refined(fineness);
            let mut sculptor = Sculptor::with_head_start(operations, &volume);
            sculptor.catch_up(operations, &volume, &usage)?;
            // Meshing and the lints pass over a solid brick at once.
            sculptor.grid.settle();
            Ok::<_, Diagnostic>(sculptor.grid.sampled(fineness)?)
        };
        let grids: Vec<_> = self.pieces().into_par_iter().map(sculpt).collect();
        let mut grids = grids.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.check_reach(&grids)?;
        Ok(Model { frames: grids.split_off(self.operations.len()), grids, program: self })
    }

    /// Refuses voxels that are too far apart, though no one operation reaches too far.
    fn check_reach(&self, grids: &[Grid]) -> Result<(), Diagnostic> {
        let reach = self.volume.size.is_none().then(|| grids.iter().filter_map(Grid::bounds).reduce(Bounds::union));
        let Some(reach) = reach.flatten() else { return Ok(()) };
        self.volume.check_room_for(reach).map_err(|error| {
            let low = reach.min.map(|at| at.to_string());
            let high = reach.max().map(|at| at.to_string());
            let span = format!("its voxels span ({}) to ({})", low.join(", "), high.join(", "));
            error.with_hint(span).from_origin(&self.origin)
        })
    }

    /// The piece that was severed at a part, as a program with a rig of its own.
    pub fn severed(&self, part: &str) -> Result<Self, Diagnostic> {
        let names = || self.severed.iter().map(|piece| self.rig.parts[piece.top].name.as_str());
        let piece = names().position(|name| name == part).map(|index| &self.severed[index]).ok_or_else(|| {
            Code::UndefinedPart
                .error(format!("`{part}` has not been severed"))
                .with_hint(format!("add `sever part={part}` to the script"))
                .suggesting(part, names())
        })?;
        let parts: Vec<_> = piece.parts.iter().map(|(part, ..)| *part).collect();
        let mut rig = self.rig.excerpt(&parts);
        rig.parts.iter_mut().zip(&piece.parts).for_each(|(part, (.., fracture))| part.fracture.clone_from(fracture));
        let frames =
            self.rig.frames.iter().zip(&self.frame_operations).filter(|(frame, _)| parts.contains(&frame.part));
        // The clips were made for the whole body on its ground, so these lints would misjudge a piece.
        let mut allowances = self.allowances.clone();
        for code in ["static-animation", "below-ground", "foot-slide", "foot-tilt", "foot-twist", "unused-allow"] {
            allowances.add(Allowance::everywhere(code));
        }
        Ok(Self {
            rig,
            operations: piece.parts.iter().map(|(_, operations, _)| operations.clone()).collect(),
            frame_operations: frames.map(|(_, operations)| operations.clone()).collect(),
            interior: self.interior.clone(),
            allowances,
            ..self.bare(Rig::default())
        })
    }

    /// A rig in the same space and colours, without operations.
    pub(crate) fn bare(&self, rig: Rig) -> Self {
        Self {
            volume: self.volume,
            is_rig: true,
            palette: self.palette.clone(),
            operations: vec![Vec::new(); rig.parts.len()],
            frame_operations: vec![Vec::new(); rig.frames.len()],
            rig,
            severed: Vec::new(),
            life: Life::default(),
            sculpted: None,
            interior: Grid::default(),
            notices: Vec::new(),
            unmet: Vec::new(),
            clashes: Vec::new(),
            memo: None,
            snapshot: None,
            rig_follows_voxels: false,
            is_from_file: self.is_from_file,
            planned_work: None,
            origin: self.origin.clone(),
            allowances: Allowances::default(),
            declared_colors: None,
            color_order: self.color_order.clone(),
            recolors_at_end: false,
            material_names: self.material_names.clone(),
        }
    }
}

impl Model {
    #[doc(hidden)]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its parts, joints and animations.
    pub fn rig(&self) -> &Rig {
        &self.program.rig
    }

    /// Its materials.
    pub fn palette(&self) -> &Palette {
        &self.program.palette
    }

    #[doc(hidden)]
    pub fn background(&self) -> Background {
        self.program.volume.background
    }

    /// The voxels of each part, in the rig's order.
    pub fn grids(&self) -> &[Grid] {
        &self.grids
    }

    /// The voxels of each frame, in the rig's order.
    pub fn frames(&self) -> &[Grid] {
        &self.frames
    }

    /// The declared volume, or else the box around the voxels and the volume's corner or the origin.
    pub fn volume(&self) -> Bounds {
        self.program.volume.declared().unwrap_or_else(|| self.program.volume.around(self.bounds()))
    }

    /// The number of cells along each axis of its [volume](Self::volume).
    pub fn size(&self) -> Cell {
        self.volume().size()
    }

    /// The point that goes to an exported file's origin. Unless the script states it, or reaches to negative x or z
    /// and so is built around its own, it is on the ground under the middle of the volume.
    pub fn origin(&self) -> DVec3 {
        let is_around_zero = self.bounds().is_some_and(|bounds| bounds.min[0] < 0 || bounds.min[2] < 0);
        self.rig()
            .origin
            .unwrap_or_else(|| if is_around_zero { DVec3::ZERO } else { self.volume().middle().with_y(0.0) })
    }

    /// The smallest box around all the parts, unposed.
    pub fn bounds(&self) -> Option<Bounds> {
        let measured = || self.grids.iter().filter_map(Grid::bounds).reduce(Bounds::union);
        self.program.sculpted.map_or_else(measured, |(_, bounds)| bounds)
    }

    /// The model with only the cells of a box, unposed, to show what is inside.
    #[doc(hidden)]
    pub fn cropped(&self, kept: &Bounds) -> Result<Self, Diagnostic> {
        let meter = &Meter::after(&Grid::default());
        let interior = &self.program.interior;
        let cut = interior.cropped(kept, meter)?.outside(&interior.cropped(&kept.grown(-1), meter)?, meter)?;
        let crop = |whole: &Grid| {
            let mut grid = whole.cropped(kept, meter)?;
            grid.overlay(cut.within(&grid, meter)?)?;
            whole.excerpt(grid, meter)
        };
        let [grids, frames] = [&self.grids, &self.frames].map(|grids| grids.iter().map(crop).collect::<Result<_, _>>());
        Ok(Self { program: self.program.clone(), grids: grids?, frames: frames? })
    }

    #[doc(hidden)]
    pub fn with_only(&self, animation: &crate::rig::Animation) -> Self {
        let mut model = self.clone();
        // These name animations by their indices.
        (model.program.unmet, model.program.clashes, model.program.life) = Default::default();
        model.program.rig.animations = vec![animation.clone()];
        model
    }

    /// One part as a model of its own, with whatever it carries and the keys of its joints.
    #[doc(hidden)]
    pub fn alone(&self, part: PartId) -> Self {
        let frames = self.rig().frames.iter().zip(&self.frames).filter(|(frame, _)| frame.part == part);
        let operations = vec![self.program.operations[part].clone()];
        Self {
            program: Program {
                operations,
                is_rig: self.program.is_rig,
                ..self.program.bare(self.rig().excerpt(&[part]))
            },
            grids: vec![self.grids[part].clone()],
            frames: frames.map(|(_, grid)| grid.clone()).collect(),
        }
    }

    /// The model with other joints and keys. The rig must have the same parts and frames.
    #[doc(hidden)]
    pub fn with_rig(&self, rig: Rig) -> Self {
        let mut model = self.clone();
        model.program.rig = rig;
        model
    }

    /// Whether a part's matrix scales it to nothing.
    #[doc(hidden)]
    pub fn is_hidden_by(matrix: &glam::DAffine3) -> bool {
        matrix.matrix3.to_cols_array().iter().all(|value| value.abs() < 2.0 / crate::base::limits::JOINT_SCALE)
            || !matrix.is_finite()
    }

    /// The number of voxels, summed over the parts.
    pub fn count(&self) -> u64 {
        self.program.sculpted.map_or_else(|| self.grids.iter().map(Grid::count).sum(), |(count, _)| count)
    }
}
