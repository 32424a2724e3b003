//! The cells that a surface passes through, with their colours, and the cells that they enclose.

use std::sync::LazyLock;

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coat::LIGHT;
use super::samples::Sample;
use super::scene::Mesh;
use crate::base::Diagnostic;
use crate::geometry::{Bounds, Cell, beside};
use crate::interchange::voxels::draft::Draft;
use crate::voxel::{Color, Grid, GridWriter, MEMBER, Material, MaterialId, Meter, Swatches};

pub(super) struct Shell {
    /// Sorted by cell.
    pub(super) samples: Vec<Sample>,
    pub(super) grid: Grid,
    /// As a set.
    pub(super) inside: Grid,
}

impl Shell {
    /// One for each list of samples, with the colours reduced over them all. The `lids` close the first.
    pub(super) fn all(
        surfaces: Vec<Vec<Sample>>,
        mut lids: &[Sample],
        meshes: &[Mesh],
        most_colors: u16,
        draft: &mut Draft,
    ) -> Result<Vec<Self>, Diagnostic> {
        let meter = Meter::after(&Grid::default());
        let mut uses = FxHashMap::<Color, u64>::default();
        let mut solids = Vec::new();
        for samples in &surfaces {
            let cells: Vec<_> = samples.chunk_by(|a, b| a.place == b.place).collect();
            let mut wall = GridWriter::new(1);
            let walls = cells.iter().map(|own| &own[0]).chain(std::mem::take(&mut lids));
            walls.for_each(|sample| wall.set(sample.place.cell(), MEMBER));
            let mut solid = wall.finish()?;
            solid.overlay(solid.cavities(&meter)?)?;
            let looks: Vec<_> = cells.par_iter().map(|own| look(own, &solid)).collect();
            looks.iter().for_each(|&(color, _)| *uses.entry(color).or_default() += 1);
            solids.push((solid, looks));
        }
        let swatches = Swatches::standing_for(uses, most_colors.into());
        let mut materials = FxHashMap::default();
        let shell = |(samples, (solid, looks)): (Vec<Sample>, (Grid, Vec<_>))| {
            let mut grid = GridWriter::new(super::USUAL_COLORS.into());
            for (own, (color, mesh)) in samples.chunk_by(|a, b| a.place == b.place).zip(looks) {
                let finish = meshes[mesh as usize].coat.finish;
                let material = || draft.palette.intern(Material { finish, ..swatches.nearest(color).into() });
                grid.set(own[0].place.cell(), *materials.entry((color, finish)).or_insert_with(material));
            }
            let grid = grid.finish()?;
            Ok(Self { inside: solid.outside(&grid, &meter)?, grid, samples })
        };
        surfaces.into_iter().zip(solids).map(shell).collect()
    }

    /// Takes out of the inside whatever the surface's own faces show to be air.
    pub(super) fn spare_hollows(&mut self) -> Result<(), Diagnostic> {
        let cells: Vec<_> = self.samples.chunk_by(|a, b| a.place == b.place).collect();
        for row in cells.chunk_by(|a, b| a[0].place.cell()[1..] == b[0].place.cell()[1..]) {
            // How many solids the row is inside. Parts may overlap, so one face does not tell.
            let mut depth = 0.0;
            for pair in row.windows(2) {
                depth -= pair[0].iter().map(Sample::area_facing_x).sum::<f32>();
                let faces = |cell: &[Sample], way: f32| cell.iter().any(|sample| sample.area_facing_x() * way > 0.0);
                if depth < 0.5 && faces(pair[0], 1.0) && faces(pair[1], -1.0) {
                    let between = Bounds::spanning(pair[0][0].place.cell(), pair[1][0].place.cell());
                    self.inside.fill_box(&between, None)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn whole(mut self, is_solid: bool) -> Result<Grid, Diagnostic> {
        if is_solid {
            let filling = commonest(&self.grid);
            self.grid.fill_set(&self.inside, filling)?;
        }
        Ok(self.grid)
    }
}

/// The material for an inside. One colour keeps a script short.
pub(super) fn commonest(grid: &Grid) -> Option<MaterialId> {
    grid.count_by_material().into_iter().max_by_key(|&(_, count)| count).map(|(material, _)| material)
}

/// A cell's colour, and the mesh that gives it. Only alike colours are mixed, so that edges stay crisp.
fn look(samples: &[Sample], solid: &Grid) -> (Color, u32) {
    const MOST_SHADES: usize = 8;
    let is_alike = |a: &Sample, b: &Sample| {
        a.mesh == b.mesh && (a.light - b.light).abs().cmple((a.light + b.light) * 0.2 + 0.01).all()
    };
    let first = &samples[0];
    if samples.iter().all(|sample| is_alike(first, sample)) {
        let (light, area) =
            samples.iter().fold((Vec3::ZERO, 0.0), |sum, own| (sum.0 + own.light * own.area, sum.1 + own.area));
        return (color_of(light / area), first.mesh);
    }
    let cell = first.place.cell();
    let mut reader = solid.reader();
    let mut openness = |step: Cell| f32::from(u8::from(!reader.is_occupied(beside(cell, step))));
    let steps = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    let outward = Vec3::from(steps.map(|step| openness(step) - openness(step.map(|part| -part)))).normalize_or_zero();
    // Each has its first sample, its weighted light and its weight.
    let mut shades = Vec::<(&Sample, Vec3, f32)>::new();
    for sample in samples {
        let weight = sample.prominence(outward).max(1e-12);
        match shades.iter().position(|shade| is_alike(shade.0, sample)) {
            Some(at) => shades[at] = (shades[at].0, shades[at].1 + sample.light * weight, shades[at].2 + weight),
            None if shades.len() < MOST_SHADES => shades.push((sample, sample.light * weight, weight)),
            None => {}
        }
    }
    let (sample, light, weight) =
        shades.into_iter().max_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or((first, first.light, 1.0));
    (color_of(light / weight), sample.mesh)
}

/// `Color::from_linear` by a table, which is several times as quick.
fn color_of(light: Vec3) -> Color {
    static STEPS: LazyLock<[f32; 255]> =
        LazyLock::new(|| std::array::from_fn(|byte| LIGHT[byte].midpoint(LIGHT[byte + 1])));
    Color(light.to_array().map(|light| STEPS.partition_point(|&step| step < light) as u8))
}
