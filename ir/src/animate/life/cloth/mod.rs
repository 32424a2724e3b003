//! Cloth: a sheet is cut into rigid tiles that overlap, and those are held together at the ends of their seams.

mod obstacle;
mod solver;
mod tiles;

use std::sync::Arc;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use self::obstacle::Obstacle;
use self::solver::{Placing, Solver};
use self::tiles::Sheet;
use super::workshop::{Workshop, grid_of, key_times, turns_of, unwound};
use super::{Air, Wind};
use crate::base::{Choice, Diagnostic, Origin};
use crate::geometry::{Axis, point};
use crate::rig::{JointKind, PartId, Piece, PieceKind};
use crate::voxel::Grid;

/// How far tiles that overlap are set apart in a clip, in cells, so that their faces never fight.
const LAYER: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Cloth {
    pub part: PartId,
    /// The lines that it hangs from. One may be a single point.
    pub pins: Vec<Vec<DVec3>>,
    /// From 0 to 1.
    pub stiffness: f64,
    /// 1 is usual. Heavier cloth takes less notice of the air.
    pub weight: f64,
    pub avoided: Vec<PartId>,
    /// The side of a tile, in voxels.
    pub tile: Option<f64>,
    pub origin: Origin,
}

impl Cloth {
    /// How near to a pin's line the middle of a voxel must be.
    pub(crate) const GRIP: f64 = 1.5;

    /// The first line that holds none of a part's voxels, with how far the nearest is.
    pub(crate) fn idle_pin(&self, grid: &Grid) -> Option<(usize, f64)> {
        let nearest =
            |line: &Vec<DVec3>| grid.cells().map(|cell| gap(line, point(cell) + 0.5)).fold(f64::INFINITY, f64::min);
        self.pins.iter().map(nearest).enumerate().find(|(_, gap)| *gap > Self::GRIP)
    }

    /// About how many tiles it is cut into.
    pub(crate) fn tile_count(&self, grid: &Grid) -> u64 {
        let (own, fineness) = grid.shown();
        own.count() / tiles::side(own.count(), self.tile.map(|tile| tile / fineness.cell())).pow(2) as u64 + 1
    }
}

/// The distance from a place to a line through some points.
fn gap(line: &[DVec3], place: DVec3) -> f64 {
    let to_stretch = |(from, to): (&DVec3, &DVec3)| {
        let share = (place - from).dot(to - from) / from.distance_squared(*to).max(1e-12);
        place.distance(from.lerp(*to, share.clamp(0.0, 1.0)))
    };
    line.iter().zip(line.iter().skip(1).chain(line.last())).map(to_stretch).fold(f64::INFINITY, f64::min)
}

pub(super) fn make(cloths: &[Cloth], winds: &[Wind], workshop: &mut Workshop) -> Result<(), Diagnostic> {
    let shop = &*workshop;
    let solve = |(index, cloth): (usize, &Cloth)| {
        let sheet = Sheet::of(cloth, &shop.grids[cloth.part]);
        let is_avoided = |&part: &PartId| cloth.avoided.contains(&shop.rig.owner(part)) && !shop.clips.is_empty();
        let obstacles = shop.rig.part_ids().filter(is_avoided).filter_map(|part| Obstacle::of(part, &shop.grids[part]));
        let obstacles = Vec::from_iter(obstacles);
        let play = |&clip: &usize| {
            let animation = &shop.rig.animations[clip];
            let times = key_times(animation, 60);
            let air = Air::of(winds, clip, animation);
            (clip, Solver::new((index, cloth), &sheet, &obstacles, (shop, clip, air)).play(&times), times)
        };
        let played: Vec<_> = shop.clips.par_iter().map(play).collect();
        (sheet, played)
    };
    let solved: Vec<_> = cloths.par_iter().enumerate().map(solve).collect();
    cloths.iter().zip(solved).try_for_each(|(cloth, (sheet, played))| install(cloth, sheet, &played, workshop))
}

/// A clip's index, where its tiles are placed, and at what times.
type Played = (usize, Vec<Vec<Placing>>, Vec<u32>);

fn install(cloth: &Cloth, sheet: Sheet, played: &[Played], workshop: &mut Workshop) -> Result<(), Diagnostic> {
    let whole = std::mem::take(&mut workshop.grids[cloth.part]);
    let (own, fineness) = whole.shown();
    let form = Arc::new(own.clone());
    let first = workshop.grids.len();
    for (nth, tile) in sheet.tiles.into_iter().enumerate() {
        let grid = grid_of(tile.voxels)?.cut_from(&form).sampled(fineness)?;
        let piece = Piece { of: cloth.part, kind: PieceKind::Tile };
        let part = workshop.add_piece(piece, &(nth + 1).to_string(), grid, tile.middle, &cloth.origin);
        // Three turns lock when the middle one is a right angle, and a tile turns least about its own normal.
        let across = Axis::nearest(tile.normal).index();
        let axes = [(across + 1) % 3, across, (across + 2) % 3];
        let slides = workshop.add_slides(part, DVec3::ZERO);
        let turns = axes.map(|axis| workshop.add_joint(part, JointKind::Rotation, Some(Axis::ALL[axis]), 0.0));
        let apart = DVec3::splat(LAYER * fineness.cell() * f64::from(tile.layer));
        for (clip, frames, times) in played {
            let placings = || frames.iter().map(|frame| frame[nth]);
            let angles = Vec::from_iter(placings().map(|own| turns_of(DMat3::from_quat(own.turn), axes)));
            for i in 0..3 {
                let moves = placings().map(|own| (own.place - tile.middle + own.turn * apart)[i]);
                workshop.key(*clip, slides[i], times.iter().copied().zip(moves));
                workshop.key(*clip, turns[i], times.iter().copied().zip(unwound(angles.iter().map(|own| own[i]))));
            }
        }
    }
    for child in workshop.rig.part_ids().take(first) {
        if workshop.rig.parts[child].parent == Some(cloth.part) {
            let place = workshop.grids[child].bounds().map_or(workshop.rig.parts[child].pivot, |own| own.middle());
            workshop.rig.parts[child].parent = Some(workshop.bearer(cloth.part, place));
        }
    }
    for socket in 0..workshop.rig.sockets.len() {
        let own = &workshop.rig.sockets[socket];
        if own.part == cloth.part {
            workshop.rig.sockets[socket].part = workshop.bearer(own.part, own.position);
        }
    }
    Ok(())
}
