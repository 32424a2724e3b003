//! Turns a pose back into one grid of voxels.
//!
//! For each cell of the posed grid, we undo each part's pose and take the voxel found there, so that no holes open.
//! That can still break thin features and joints, so we reconnect them with short paths of voxels, called struts.

mod block;
mod cache;
mod clips;
mod solid;

use glam::{DAffine3, DMat3, DVec3};

use self::block::{Block, Dense, Strut, Tones};
pub use self::cache::PoseCache;
pub use self::clips::Baking;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, Cell, TOLERANCE, cell_at, enclose, point};
use crate::program::Model;
use crate::rig::{Animation, PartId};
use crate::voxel::{Grid, GridWriter};

/// The longest strut, in voxels. If the sides of a joint are further apart, they have slid or spun and are not joined.
const LONGEST_WELD: f64 = 2.5;

/// A model, made ready to be baked in any number of poses.
pub struct Baker<'a> {
    model: &'a Model,
    /// The block of each part and then of each frame; `None` for an empty one.
    blocks: Vec<Option<Block>>,
    /// For each part, the struts to its parent.
    welds: Vec<Vec<Strut>>,
    tones: Tones,
    /// The point that a heading turns about: the middle of the model, on the corner of a cell.
    centre: DVec3,
}

/// One pose as voxels, in the model's palette.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Baked {
    /// The voxels.
    pub grid: Grid,
    /// Where the grid's cell (0, 0, 0) is in the model. A pose can be further away than a grid reaches.
    pub origin: Cell,
}

struct Canvas {
    cells: Dense,
    /// The cells that have been written, each once.
    written: Vec<[u16; 3]>,
}

impl<'a> Baker<'a> {
    /// Fails if the parts are too large.
    pub fn new(model: &'a Model) -> Result<Self, Diagnostic> {
        let grids = || model.grids().iter().chain(model.frames());
        check_size(grids().filter_map(Grid::bounds).map(|bounds| bounds.cell_count()).sum())?;
        let mut tones = Tones::default();
        let blocks: Vec<_> = grids().map(|grid| Block::new(grid, &mut tones)).collect();
        let weld = |(index, part): (PartId, &crate::rig::Part)| {
            Some(blocks[index].as_ref()?.welds_to(blocks[part.parent?].as_ref()?))
        };
        let welds = PartId::enumerate(&model.rig().parts).map(|part| weld(part).unwrap_or_default()).collect();
        let centre = model.bounds().map_or(DVec3::ZERO, |bounds| bounds.middle().floor());
        Ok(Self { model, blocks, welds, tones, centre })
    }

    /// The model with a value for each joint, turned about y by `heading` radians. A later part wins a cell, and a
    /// cell on the surface always takes a colour from a part's surface.
    pub fn bake(&self, values: &[f64], heading: f64) -> Result<Baked, Diagnostic> {
        self.bake_parts(values, heading, |_| Some(None))
    }

    /// The same at a time of an animation, with the frames that it shows then.
    pub fn bake_at(&self, animation: &Animation, time_ms: f64, heading: f64) -> Result<Baked, Diagnostic> {
        self.bake_parts(&self.model.rig().values_at(animation, time_ms), heading, |part| {
            Some(animation.frame_at(part, time_ms))
        })
    }

    /// `frame` gives `None` for a part to leave out, and `Some(None)` for one that shows its own voxels.
    pub(crate) fn bake_parts(
        &self,
        values: &[f64],
        heading: f64,
        frame: impl Fn(PartId) -> Option<Option<usize>>,
    ) -> Result<Baked, Diagnostic> {
        let rig = self.model.rig();
        let turn = DMat3::from_rotation_y(heading);
        let headed = DAffine3::from_mat3_translation(turn, self.centre - turn * self.centre);
        let pose: Vec<_> = rig.pose(values).into_iter().map(|matrix| headed * matrix).collect();
        let shown =
            PartId::enumerate(&pose).filter(|(_, matrix)| !Model::is_hidden_by(matrix)).filter_map(|(part, matrix)| {
                let block = self.blocks[frame(part)?.map_or(part.index(), |frame| pose.len() + frame)].as_ref()?;
                Some((part, block, enclose(matrix, &block.bounds)))
            });
        let shown: Vec<_> = shown.collect();
        let Some(bounds) = shown.iter().map(|(.., reach)| *reach).reduce(Bounds::union) else {
            return Ok(Baked::default());
        };
        check_size(if bounds.size().iter().all(|&side| side <= limits::EXTENT) {
            bounds.cell_count()
        } else {
            u64::MAX
        })?;
        let mut canvas = Canvas { cells: Dense::around(&bounds), written: Vec::new() };
        shown.iter().for_each(|(part, block, reach)| canvas.sample(block, &pose[*part], reach));
        for &(part, block, _) in &shown {
            let is_whole = pose[part]
                .matrix3
                .abs()
                .to_cols_array()
                .iter()
                .all(|&value| !(TOLERANCE..1.0 - TOLERANCE).contains(&value));
            block.thin.iter().filter(|_| !is_whole).for_each(|strut| canvas.join(strut, [&pose[part]; 2]));
            if let Some(parent) = rig.parts[part]
                .parent
                .filter(|&parent| [frame(part), frame(parent)] == [Some(None); 2] && pose[parent] != pose[part])
            {
                self.welds[part].iter().for_each(|strut| canvas.join(strut, [&pose[part], &pose[parent]]));
            }
        }
        canvas.finish(&self.tones, self.model.palette().iter().len()).map(|grid| Baked { grid, origin: bounds.min })
    }
}

impl Canvas {
    /// Copies a posed part to the canvas. Each row of cells is mapped into the part's coordinates, and read where it
    /// crosses the part's box.
    fn sample(&mut self, block: &Block, matrix: &DAffine3, reach: &Bounds) {
        let back = matrix.inverse();
        let size = point(block.bounds.size());
        let step = back.matrix3.x_axis;
        let corner = point(block.bounds.min);
        let per_step = step.map(|part| if part.abs() < 1e-12 { 1e12 } else { part.recip() });
        for (y, z) in reach.along(1).flat_map(|y| reach.along(2).map(move |z| (y, z))) {
            let start = back.transform_point3(point([reach.min[0], y, z]) + 0.5) + TOLERANCE - corner;
            let a = -start * per_step;
            let b = (size - start) * per_step;
            let enters = a.min(b).max_element().max(0.0);
            let leaves = a.max(b).min_element().min(reach.size()[0] as f64 - 1.0);
            if enters > leaves {
                continue;
            }
            let first = enters as i64 + i64::from(enters as i64 as f64 != enters);
            for x in first..=leaves as i64 {
                let tone = block.cells.at_offset(start + step * x as f64);
                if tone != 0 {
                    self.write([reach.min[0] + x, y, z], tone);
                }
            }
        }
    }

    /// Fills the empty cells on a path, joined by faces, between the posed ends of a strut.
    fn join(&mut self, strut: &Strut, matrices: [&DAffine3; 2]) {
        let [from, to] = [0, 1].map(|end| matrices[end].transform_point3(strut.ends[end].as_dvec3()) - TOLERANCE);
        if from.distance_squared(to) > LONGEST_WELD * LONGEST_WELD || !to.is_finite() {
            return;
        }
        let mut cell = cell_at(from);
        let last = cell_at(to);
        loop {
            if self.cells.inner.contains(cell) && self.cells[cell] == 0 {
                self.write(cell, strut.tone);
            }
            let [x, y, z] = [0, 1, 2].map(|axis| last[axis] - cell[axis]);
            match [x.abs(), y.abs(), z.abs()] {
                [0, 0, 0] => return,
                [across, up, along] if along >= across.max(up) => cell[2] += z.signum(),
                [across, up, _] if up >= across => cell[1] += y.signum(),
                _ => cell[0] += x.signum(),
            }
        }
    }

    #[inline]
    fn write(&mut self, cell: Cell, tone: u32) {
        if std::mem::replace(&mut self.cells[cell], tone) == 0 {
            self.written.push([0, 1, 2].map(|i| (cell[i] - self.cells.inner.min[i]) as u16));
        }
    }

    fn finish(self, tones: &Tones, materials: usize) -> Result<Grid, Diagnostic> {
        let mut writer = GridWriter::new(materials);
        for offset in self.written.iter().map(|offset| offset.map(i64::from)) {
            let cell = crate::geometry::beside(self.cells.inner.min, offset);
            let [own, cover] = tones[self.cells[cell] as usize - 1];
            writer.set(offset, if own != cover && self.cells.is_exposed(cell) { cover } else { own });
        }
        writer.finish()
    }
}

fn check_size(cells: u64) -> Result<(), Diagnostic> {
    if cells > limits::BAKED_CELLS {
        let limit = format!(
            "{} cells in the box around it, and {} on an axis",
            limits::grouped(limits::BAKED_CELLS),
            limits::grouped(limits::EXTENT as u64)
        );
        return Err(limits::exceeded("the model is too large to bake", limit));
    }
    Ok(())
}
