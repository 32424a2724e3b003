//! A part in the form that is quickest to sample.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::geometry::{Bounds, Cell, beside, point};
use crate::voxel::{Grid, MaterialId};

const SIDES: [Cell; 6] = [[-1, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]];

/// Pairs of a voxel's material and its cover, which is the material of the nearest voxel on the part's surface. A cell
/// holds an index into these plus one, or 0 if it is empty.
pub(super) type Tones = IndexSet<[MaterialId; 2], FxBuildHasher>;

/// A box of cells with an empty border.
pub(super) struct Dense {
    /// The box without its border.
    pub(super) inner: Bounds,
    /// The index steps from a cell to the next along y, and along z.
    strides: [usize; 2],
    cells: Vec<u32>,
}

pub(super) struct Block {
    pub(super) bounds: Bounds,
    pub(super) cells: Dense,
    /// A strut for each pair of neighbouring voxels of which at least one is thin.
    pub(super) thin: Vec<Strut>,
}

/// Two voxels that must stay joined.
pub(super) struct Strut {
    pub(super) ends: [Vec3; 2],
    pub(super) tone: u32,
}

impl Dense {
    pub(super) fn around(inner: &Bounds) -> Self {
        let [width, height, depth] = inner.size().map(|side| side as usize + 2);
        Self { inner: *inner, strides: [width * depth, width], cells: vec![0; width * height * depth] }
    }

    /// The cell that holds a point, which is measured from the lowest corner and lies within the border.
    #[inline]
    pub(super) fn at_offset(&self, offset: DVec3) -> u32 {
        let [x, y, z] = (offset + 1.0).to_array().map(|part| part as u32 as usize);
        self.cells.get(x + y * self.strides[0] + z * self.strides[1]).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn is_exposed(&self, cell: Cell) -> bool {
        let at = self.place(cell);
        [1, self.strides[0], self.strides[1]]
            .iter()
            .any(|stride| self.cells[at - stride] == 0 || self.cells[at + stride] == 0)
    }

    /// Whether an occupied cell has no buried voxel around it. Sampling could break a feature that thin.
    fn is_thin(&self, cell: Cell) -> bool {
        !Bounds::new(cell, [1; 3]).grown(1).cells().any(|near| self[near] != 0 && !self.is_exposed(near))
    }

    fn holds(&self, cell: Cell) -> bool {
        self.inner.contains(cell) && self[cell] != 0
    }

    #[inline]
    fn place(&self, cell: Cell) -> usize {
        let [x, y, z] = [0, 1, 2].map(|i| (cell[i] - self.inner.min[i] + 1) as usize);
        x + y * self.strides[0] + z * self.strides[1]
    }
}

impl std::ops::Index<Cell> for Dense {
    type Output = u32;

    #[inline]
    fn index(&self, cell: Cell) -> &u32 {
        &self.cells[self.place(cell)]
    }
}

impl std::ops::IndexMut<Cell> for Dense {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut u32 {
        let place = self.place(cell);
        &mut self.cells[place]
    }
}

impl Block {
    pub(super) fn new(grid: &Grid, tones: &mut Tones) -> Option<Self> {
        const UNSEEN: u32 = u32::MAX;
        let bounds = grid.bounds()?;
        let mut reader = grid.reader();
        let mut cells = Dense::around(&bounds);
        grid.cells().for_each(|cell| cells[cell] = UNSEEN);
        let surface: Vec<_> = grid.cells().filter(|&cell| cells.is_exposed(cell)).collect();
        // A breadth-first search from the surface gives each voxel the material of the nearest surface voxel.
        let mut waiting: VecDeque<_> = surface.iter().map(|&cell| (cell, None)).collect();
        while let Some((cell, cover)) = waiting.pop_front() {
            if let Some(own) = reader.get(cell).filter(|_| cells[cell] == UNSEEN) {
                let cover = cover.unwrap_or(own);
                cells[cell] = tones.insert_full([own, cover]).0 as u32 + 1;
                let next = SIDES.iter().map(|&side| beside(cell, side)).filter(|&next| cells[next] == UNSEEN);
                waiting.extend(next.map(|next| (next, Some(cover))));
            }
        }
        let mut thin = Vec::new();
        for &cell in surface.iter().filter(|&&cell| cells.is_thin(cell)) {
            let is_new = |other: &Cell| cells[*other] != 0 && (*other > cell || !cells.is_thin(*other));
            let others = SIDES.iter().map(|&side| beside(cell, side)).filter(is_new);
            let count = thin.len();
            thin.extend(others.map(|other| Strut::new([cell, other], cells[cell])));
            thin.extend((thin.len() == count).then(|| Strut::new([cell; 2], cells[cell])));
        }
        Some(Self { bounds, cells, thin })
    }

    /// Struts across the seam with a parent: where the two only meet, and where they overlap by little.
    pub(super) fn welds_to(&self, parent: &Self) -> Vec<Strut> {
        const SLIGHT_OVERLAP: usize = 16;
        let mut struts = Vec::new();
        let mut shared = Vec::new();
        for cell in self.bounds.intersection(&parent.bounds.grown(1)).cells().filter(|&cell| self.cells[cell] != 0) {
            let weld = |other| Strut::new([cell, other], self.cells[cell]);
            if parent.cells.holds(cell) {
                shared.push(cell);
            } else {
                let others = SIDES.iter().map(|&side| beside(cell, side));
                struts.extend(others.filter(|&other| parent.cells.holds(other) && self.cells[other] == 0).map(weld));
            }
        }
        let is_needed =
            |cell: &&Cell| shared.len() <= SLIGHT_OVERLAP || self.cells.is_thin(**cell) || parent.cells.is_thin(**cell);
        struts.extend(shared.iter().filter(is_needed).map(|&cell| Strut::new([cell; 2], self.cells[cell])));
        struts
    }
}

impl Strut {
    fn new(ends: [Cell; 2], tone: u32) -> Self {
        Self { ends: ends.map(|end| (point(end) + 0.5).as_vec3()), tone }
    }
}
