//! Cuts a sheet into tiles, and finds their seams and where they are pinned.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;

use super::{Cloth, gap};
use crate::base::Order;
use crate::geometry::{Axis, Cell, beside, point};
use crate::voxel::{DisjointSets, Grid, MaterialId, Reach};

/// All measures are in the model's voxels.
pub(super) struct Sheet {
    pub(super) tiles: Vec<Tile>,
    /// Those nearest to a pin come first.
    pub(super) seams: Vec<Seam>,
    /// A tile, and a point of it that stays on the part.
    pub(super) pins: Vec<(usize, DVec3)>,
    pub(super) side: f64,
    pub(super) cell: f64,
}

pub(super) struct Tile {
    /// Its own and those next to them, so that a seam can work without opening.
    pub(super) voxels: Vec<(Cell, MaterialId)>,
    pub(super) middle: DVec3,
    pub(super) normal: DVec3,
    /// The points that are kept out of obstacles.
    pub(super) probes: Vec<DVec3>,
    /// It differs from those of the tiles that it overlaps.
    pub(super) layer: u8,
    /// Whether a chain of seams leads to a pin. A loose island stays on the part.
    pub(super) hangs: bool,
}

pub(super) struct Seam {
    pub(super) tiles: [usize; 2],
    pub(super) ends: [DVec3; 2],
    /// Along it, across it within the sheet, and out of the sheet.
    pub(super) axes: DMat3,
}

/// The side of a tile in cells, for a sheet of so many.
pub(super) fn side(cells: u64, wanted: Option<f64>) -> i64 {
    let across = (cells as f64).sqrt();
    wanted.unwrap_or((across / 6.5).clamp(3.0, 8.0).max(across / 20.0)).round().max(2.0) as i64
}

impl Sheet {
    pub(super) fn of(cloth: &Cloth, grid: &Grid) -> Self {
        let (grid, fineness) = grid.shown();
        let cell = fineness.cell();
        let voxels = grid.voxels();
        let numbers: FxHashMap<Cell, usize> = voxels.iter().map(|(cell, _)| *cell).zip(0..).collect();
        let near = |index: usize| {
            Reach::Corners.offsets().filter_map(|by| numbers.get(&beside(voxels[index].0, by)).copied()).collect()
        };
        let neighbours: Vec<Vec<usize>> = (0..voxels.len()).map(near).collect();
        let places = Vec::from_iter(voxels.iter().map(|(own, _)| (point(*own) + 0.5) * cell));
        let side = side(voxels.len() as u64, cloth.tile.map(|tile| tile / cell));
        let owners = owners(&voxels, &neighbours, Axis::nearest(normal(&places)).index(), side);
        let mut members = vec![Vec::new(); owners.iter().max().map_or(0, |last| last + 1)];
        owners.iter().enumerate().for_each(|(index, &owner)| members[owner].push(index));

        let mut tiles = Vec::<Tile>::new();
        let mut contacts = BTreeMap::<[usize; 2], Vec<DVec3>>::new();
        for (number, own) in members.iter().enumerate() {
            let shown = BTreeSet::from_iter(own.iter().flat_map(|&index| &neighbours[index]).chain(own).copied());
            // One of two tiles is enough to cover their seam.
            let shown = Vec::from_iter(shown.into_iter().filter(|&index| owners[index] <= number));
            for (&index, &other) in
                own.iter().flat_map(|index| neighbours[*index].iter().map(move |other| (index, other)))
            {
                if owners[other] < number {
                    contacts.entry([owners[other], number]).or_default().push(places[index].midpoint(places[other]));
                }
            }
            let points = Vec::from_iter(own.iter().map(|&index| places[index]));
            let middle = points.iter().sum::<DVec3>() / points.len() as f64;
            let normal = normal(&Vec::from_iter(shown.iter().map(|&index| places[index])));
            let taken = BTreeSet::from_iter(shown.iter().filter_map(|&index| Some(tiles.get(owners[index])?.layer)));
            tiles.push(Tile {
                voxels: shown.iter().map(|&index| voxels[index]).collect(),
                middle,
                normal,
                probes: spread_out(&points, middle),
                layer: (0..u8::MAX).find(|layer| !taken.contains(layer)).unwrap_or(0),
                hangs: false,
            });
        }
        let seam = |(pair, points): ([usize; 2], Vec<DVec3>)| {
            let ends = furthest_apart(&points);
            let [a, b] = pair.map(|tile| &tiles[tile]);
            let out = (a.normal + b.normal * a.normal.dot(b.normal).signum()).normalize();
            let across = (b.middle - a.middle).reject_from_normalized(out).normalize_or(out.any_orthonormal_vector());
            Seam { tiles: pair, ends, axes: DMat3::from_cols(across.cross(out), across, out) }
        };
        let mut seams = Vec::from_iter(contacts.into_iter().map(seam));
        // Tiles that meet only at a corner are held by their other seams, if they have any.
        seams.order_by(|a, b| b.ends[0].distance(b.ends[1]).total_cmp(&a.ends[0].distance(a.ends[1])));
        let mut joined = DisjointSets::new(tiles.len());
        seams.retain(|&Seam { tiles: [a, b], ends, .. }| {
            let is_needed = ends[0].distance(ends[1]) > 1.2 * cell || joined.name(a) != joined.name(b);
            joined.join(a, b);
            is_needed
        });

        let mut pins = Vec::new();
        for line in &cloth.pins {
            let gaps = Vec::from_iter(places.iter().map(|&place| gap(line, place)));
            let grip = gaps.iter().copied().fold(f64::INFINITY, f64::min) + 0.9 * cell;
            for (tile, own) in members.iter().enumerate() {
                let held = Vec::from_iter(own.iter().filter(|&&index| gaps[index] <= grip).map(|&index| places[index]));
                pins.extend(
                    (!held.is_empty()).then(|| furthest_apart(&held)).into_iter().flatten().map(|at| (tile, at)),
                );
            }
        }
        pins.dedup();
        let mut steps = vec![usize::MAX; tiles.len()];
        pins.iter().for_each(|&(tile, _)| steps[tile] = 0);
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for [from, to] in seams.iter().flat_map(|&Seam { tiles: [a, b], .. }| [[a, b], [b, a]]) {
                is_growing |= steps[from].saturating_add(1) < steps[to];
                steps[to] = steps[to].min(steps[from].saturating_add(1));
            }
        }
        tiles.iter_mut().zip(&steps).for_each(|(tile, &steps)| tile.hangs = steps < usize::MAX);
        seams.retain(|seam| tiles[seam.tiles[0]].hangs);
        seams.order_by_key(|seam| (steps[seam.tiles[0]] + steps[seam.tiles[1]], seam.tiles));
        Self { tiles, seams, pins, side: side as f64 * cell, cell }
    }
}

/// The number of each voxel's tile. Tiles are the connected pieces of a grid of even squares, as seen along an axis.
fn owners(voxels: &[(Cell, MaterialId)], neighbours: &[Vec<usize>], axis: usize, side: i64) -> Vec<usize> {
    let cells = || voxels.iter().map(|(cell, _)| *cell);
    let span = |values: &mut dyn Iterator<Item = i64>| {
        values.fold([i64::MAX, i64::MIN], |[low, high], at| [low.min(at), high.max(at)])
    };
    let slot = |at: i64, [low, high]: [i64; 2], side: i64| {
        let length = high + 1 - low;
        (at - low) * ((length + side / 2) / side).max(1) / length
    };
    let spans = [0, 1, 2].map(|i| span(&mut cells().map(|cell| cell[i])));
    let connected = |keys: &[Cell]| {
        let mut sets = DisjointSets::new(voxels.len());
        for (index, others) in neighbours.iter().enumerate() {
            others.iter().filter(|&&other| keys[other] == keys[index]).for_each(|&other| sets.join(index, other));
        }
        Vec::from_iter((0..voxels.len()).map(|index| sets.name(index)))
    };
    let square = |cell: Cell| [0, 1, 2].map(|i| if i == axis { 0 } else { slot(cell[i], spans[i], side) });
    let mut keys = Vec::from_iter(cells().map(square));
    // Where the sheet runs along the axis, as a cloak does at its sides, a piece is long and is cut again.
    let pieces = connected(&keys);
    let mut depths = FxHashMap::<usize, [i64; 2]>::default();
    for (cell, &piece) in cells().zip(&pieces) {
        let depth = depths.entry(piece).or_insert([cell[axis]; 2]);
        *depth = [depth[0].min(cell[axis]), depth[1].max(cell[axis])];
    }
    (0..voxels.len())
        .for_each(|index| keys[index][axis] = slot(voxels[index].0[axis], depths[&pieces[index]], side + 1));
    let pieces = connected(&keys);

    // A sliver joins the piece that it touches most.
    let mut sizes = BTreeMap::<usize, i64>::new();
    pieces.iter().for_each(|&piece| *sizes.entry(piece).or_default() += 1);
    let mut touches = BTreeMap::<usize, BTreeMap<usize, u32>>::new();
    for (index, &piece) in pieces.iter().enumerate().filter(|(_, piece)| 3 * sizes[piece] < side * side) {
        let others = neighbours[index].iter().map(|&other| pieces[other]).filter(|other| sizes[other] > sizes[&piece]);
        others.for_each(|other| *touches.entry(piece).or_default().entry(other).or_default() += 1);
    }
    let mut merged = DisjointSets::new(voxels.len());
    for (piece, others) in touches {
        others.into_iter().max_by_key(|&(_, count)| count).into_iter().for_each(|(other, _)| merged.join(piece, other));
    }
    let mut numbers = indexmap::IndexSet::<usize>::default();
    pieces.into_iter().map(|piece| numbers.insert_full(merged.name(piece)).0).collect()
}

/// The direction in which some points spread least.
fn normal(points: &[DVec3]) -> DVec3 {
    let middle = points.iter().sum::<DVec3>() / points.len().max(1) as f64;
    let outer = |way: DVec3| DMat3::from_cols(way * way.x, way * way.y, way * way.z);
    let spread = points.iter().fold(DMat3::IDENTITY * 0.01, |sum, &place| sum + outer(place - middle)).inverse();
    (0..12).fold(DVec3::new(0.5, 0.3, 0.8), |way, _| (spread * way).normalize_or(DVec3::Z))
}

fn furthest_apart(points: &[DVec3]) -> [DVec3; 2] {
    let furthest = |from: DVec3| {
        points
            .iter()
            .copied()
            .max_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
            .unwrap_or(from)
    };
    let first = furthest(points[0]);
    [first, furthest(first)]
}

/// A few of some points, each as far as can be from those before.
fn spread_out(points: &[DVec3], middle: DVec3) -> Vec<DVec3> {
    let mut chosen = vec![middle];
    for _ in 0..points.len().min(8) {
        let room =
            |place: &DVec3| chosen.iter().map(|other| other.distance_squared(*place)).fold(f64::INFINITY, f64::min);
        let next = points.iter().copied().max_by(|a, b| room(a).total_cmp(&room(b)));
        chosen.extend(next);
    }
    chosen
}
