//! The chunks that a part breaks into.

use glam::DVec3;

use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, Cell, Seed, point};
use crate::voxel::{Exhausted, Grid, MaterialId, Meter};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cracks {
    /// Along a lattice of boxes of this size, from the part's lowest corner.
    Grid(Cell),
    /// Around this many of its voxels, chosen by a seed.
    Voronoi(usize, Seed),
}

/// A part, divided. Each of its voxels is in exactly one chunk.
#[derive(Clone, Debug)]
pub struct Fracture {
    pub cracks: Cracks,
    /// The chunks, none of which is empty.
    pub chunks: Vec<Chunk>,
}

#[derive(Clone, Debug)]
pub struct Chunk {
    /// Its voxels, where they are in the part.
    pub grid: Grid,
    /// The mean position of its voxels.
    pub center: DVec3,
}

impl Fracture {
    pub(crate) fn new(grid: &Grid, cracks: Cracks) -> Result<Self, Diagnostic> {
        let meter = &Meter::after(grid);
        let bounds = grid.bounds().unwrap_or(Bounds::new([0; 3], [0; 3]));
        let too_many = || {
            limits::exceeded(
                "there are too many chunks",
                format!("{} to a part", limits::grouped(limits::ITEMS as u64)),
            )
        };
        let labels = match cracks {
            Cracks::Grid(size) => {
                let size = size.map(|side| side.max(1));
                let [nx, ny, nz] = [0, 1, 2].map(|i| (bounds.size()[i] + size[i] - 1) / size[i]);
                if nx * ny * nz > u32::MAX.into() {
                    return Err(too_many());
                }
                grid.mapped(8, meter, |cell| {
                    let [x, y, z] = [0, 1, 2].map(|i| (cell[i] - bounds.min[i]) / size[i]);
                    Some(MaterialId(((y * nz + z) * nx + x) as u32))
                })?
            }
            Cracks::Voronoi(count, _) if count > limits::ITEMS => return Err(too_many()),
            Cracks::Voronoi(count, seed) => {
                let sites = sites(grid, count, seed, meter)?;
                let nearest = |cell: Cell| (0..sites.len()).min_by_key(|&site| gap(sites[site], cell));
                grid.mapped(8 + sites.len() as u64 / 2, meter, |cell| {
                    nearest(cell).map(|site| MaterialId(site as u32))
                })?
            }
        };
        let mut sums = std::collections::BTreeMap::<_, (Bounds, DVec3)>::new();
        let mut reader = labels.reader();
        for (cell, label) in labels.cells().filter_map(|cell| Some((cell, reader.get(cell)?))) {
            let (bounds, sum) = sums.entry(label).or_insert((Bounds::new(cell, [1; 3]), DVec3::ZERO));
            (*bounds, *sum) = (bounds.union(Bounds::new(cell, [1; 3])), *sum + point(cell) + 0.5);
            if sums.len() > limits::ITEMS {
                return Err(too_many());
            }
        }
        let chunk = |(label, (bounds, sum)): (MaterialId, (Bounds, DVec3))| {
            let grid = grid.excerpt(grid.cropped(&bounds, meter)?.holding(&labels, &[label], meter)?, meter)?;
            Ok::<_, Exhausted>(Chunk { center: sum / grid.count() as f64, grid })
        };
        Ok(Self { cracks, chunks: sums.into_iter().map(chunk).collect::<Result<_, _>>()? })
    }
}

fn gap(a: Cell, b: Cell) -> i64 {
    (0..3).map(|i| (a[i] - b[i]).pow(2)).sum()
}

/// Each site is the furthest from the others among a few random voxels, which keeps the chunks of about one size.
/// This is Mitchell's best-candidate sampling (1991).
fn sites(grid: &Grid, count: usize, seed: Seed, meter: &Meter) -> Result<Vec<Cell>, Exhausted> {
    const TRIES: usize = 4;
    meter.charge(8 * grid.count())?;
    let mut lowest = std::collections::BinaryHeap::new();
    for cell in grid.cells() {
        lowest.push((seed.at(cell), cell));
        if lowest.len() > TRIES * count {
            lowest.pop();
        }
    }
    let candidates = lowest.into_sorted_vec();
    let mut sites = Vec::new();
    for tries in candidates.chunks((candidates.len() / count.max(1)).max(1)).take(count) {
        let room = |cell: &Cell| sites.iter().map(|&site| gap(site, *cell)).min();
        sites.extend(tries.iter().map(|&(_, cell)| cell).max_by_key(room));
    }
    Ok(sites)
}
