//! Which voxels are meshed together, and which meshes serve several parts.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use vxs_ir::{
    Bounds, DAffine3, Diagnostic, Drive, Fineness, Grid, MaterialId, Model, PartId, PieceKind, Response, Rig, Role,
};

use super::nodes::Tree;
use super::sharing::Originals;
use super::{Format, Job, Layout};

/// Voxels that are meshed together: a part's, a chunk's, or those of several parts that are posed alike.
pub(super) struct Shell<'a> {
    pub(super) part: PartId,
    pub(super) chunk: Option<usize>,
    /// Whether it joins the mesh of all that never moves.
    pub(super) is_merged: bool,
    pub(super) grid: Cow<'a, Grid>,
    pub(super) fineness: Fineness,
    /// Other parts that show its mesh, each with the motion that takes it there.
    pub(super) copies: Vec<(PartId, DAffine3)>,
    /// The bounds at full resolution. A coarser version is trimmed to them, so that it keeps the model's size.
    bounds: Bounds,
    halvings: u32,
}

impl<'a> Shell<'a> {
    pub(super) fn all_of(job: &Job<'a>, tree: Option<&Tree>) -> Result<Vec<Self>, Diagnostic> {
        let grids = job.model.grids();
        let rig = job.model.rig();
        let pose = job.pose();
        let is_still = still_parts(job);
        let is_stl = job.format == Format::Stl;
        let mut shells = Vec::<Self>::new();
        let mut alike = IndexMap::<_, Vec<PartId>, FxBuildHasher>::default();
        let mut originals = Originals::default();
        let has_joints = rig.joints_by_part();
        for (part, grid) in
            PartId::enumerate(grids).filter(|(part, _)| tree.is_some() || !Model::is_hidden_by(&pose[*part]))
        {
            if is_stl || is_still[part] {
                let posed = pose[part].to_cols_array().map(|value| (value * 1e6).round() as i64);
                alike.entry((posed, grid.shown().1)).or_default().push(part);
            } else if let Some(fracture) = rig.parts[part].fracture.as_ref().filter(|_| tree.is_some()) {
                let chunks = fracture.chunks.iter().enumerate();
                shells.extend(chunks.filter_map(|(index, chunk)| Self::showing(part, Some(index), &chunk.grid)));
            } else {
                // With a node for each joint, no node may be added or turned to place a copy.
                let is_free = job.layout() == Layout::Parts && has_joints[part].is_empty() && !is_loose(rig, part);
                let shared = tree
                    .filter(|_| grids.len() > 1 && !job.options.is_skinned && !job.is_morphed(part))
                    .filter(|_| {
                        job.glowing(part).is_none()
                            && !rig.is_piece(part, PieceKind::Tile)
                            && !rig.is_piece(part, PieceKind::Segment)
                    })
                    .and_then(|tree| {
                        let is_exact = |original: PartId, motion: &DAffine3| {
                            (*motion * tree.frame(original)).abs_diff_eq(tree.frame(part), 1e-9)
                        };
                        originals.find(part, grid, |original, motion| is_free || is_exact(original, motion))
                    });
                match shared.map(|(original, motion)| (shells.partition_point(|shell| shell.part < original), motion)) {
                    Some((shell, motion)) => shells[shell].copies.push((part, motion)),
                    None => shells.extend(Self::showing(part, None, grid)),
                }
            }
        }
        for (&(_, fineness), parts) in &alike {
            let grid = Grid::united(parts.iter().map(|&part| grids[part].shown().0), |_, own| {
                if is_stl { MaterialId(0) } else { own }
            })?;
            shells.extend(Self::of(parts[0], None, Cow::Owned(grid)).map(|shell| Self {
                is_merged: true,
                fineness,
                ..shell
            }));
        }
        Ok(shells)
    }

    fn showing(part: PartId, chunk: Option<usize>, grid: &'a Grid) -> Option<Self> {
        let (grid, fineness) = grid.shown();
        Some(Self { fineness, ..Self::of(part, chunk, Cow::Borrowed(grid))? })
    }

    fn of(part: PartId, chunk: Option<usize>, grid: Cow<'a, Grid>) -> Option<Self> {
        Some(Self {
            part,
            chunk,
            is_merged: false,
            bounds: grid.bounds()?,
            grid,
            fineness: Fineness::default(),
            copies: Vec::new(),
            halvings: 0,
        })
    }

    pub(super) fn halve(&mut self) -> Result<(), Diagnostic> {
        (self.grid, self.halvings) = (Cow::Owned(self.grid.halved()?), self.halvings + 1);
        Ok(())
    }

    pub(super) fn is_halved(&self) -> bool {
        self.halvings > 0
    }

    pub(super) fn position(&self, point: [i16; 3]) -> [i16; 3] {
        if self.halvings == 0 {
            return point;
        }
        [0, 1, 2].map(|i| (i64::from(point[i]) << self.halvings).clamp(self.bounds.min[i], self.bounds.end[i]) as i16)
    }
}

/// Whether a part has a collider that can be knocked over.
pub(super) fn is_loose(rig: &Rig, part: PartId) -> bool {
    rig.items
        .iter()
        .any(|item| item.part == part && matches!(item.role, Role::Collider { response: Response::Knockable, .. }))
}

/// For each part, whether it is to be merged: no clip, game, blow or tag can move or hide it.
pub(super) fn still_parts(job: &Job) -> Vec<bool> {
    let rig = job.model.rig();
    let mut is_still = vec![job.options.merges; rig.parts.len()];
    let keyed = rig.animations.iter().flat_map(|animation| rig.driven(animation)).map(|(_, joint)| joint);
    let driven = rig.joints.iter().filter(|joint| joint.drive == Drive::Caller && joint.min < joint.max);
    keyed.chain(driven).filter_map(|joint| joint.part).for_each(|part| is_still[part] = false);
    for index in rig.parents_first().into_iter().filter(|_| job.options.merges) {
        let part = &rig.parts[index];
        is_still[index] &= index.index() < job.own_parts
            && part.parent.is_none_or(|parent| is_still[parent])
            && part.fracture.is_none()
            && job.glowing(index).is_none()
            && !rig.is_simulated(index)
            && part.tags.is_empty()
            && !is_loose(rig, index);
    }
    is_still
}
