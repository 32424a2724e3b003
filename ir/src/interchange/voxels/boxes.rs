//! Covers a grid with few boxes, by letting later boxes overwrite earlier ones.

use std::cmp::Reverse;

use crate::geometry::{Bounds, Cell};
use crate::voxel::{Grid, MaterialId};

/// Past either of these limits we fall back to boxes that do not overlap, which are quicker to find.
const MOST_CELLS: u64 = 4_000_000;
const MOST_STEPS: u64 = 150_000_000;
const AXIS_ORDERS: [[usize; 3]; 6] = [[0, 2, 1], [2, 0, 1], [0, 1, 2], [1, 0, 2], [1, 2, 0], [2, 1, 0]];

#[derive(Clone, Copy, PartialEq)]
enum State {
    Empty,
    Waiting(MaterialId),
    /// A later box decides its colour, so an earlier one may pass through it.
    Covered,
}

struct Canvas {
    bounds: Bounds,
    cells: Vec<State>,
    steps: u64,
}

/// Boxes that give exactly a grid's voxels when they are filled in order. Details are painted over larger masses.
pub fn boxes(grid: &Grid) -> Vec<(Bounds, MaterialId)> {
    let small = grid.bounds().filter(|bounds| bounds.cell_count() <= MOST_CELLS);
    small.and_then(|bounds| painted(grid, bounds)).unwrap_or_else(|| grid.boxes())
}

/// Works backward from the last box, with the rarest colours first.
fn painted(grid: &Grid, bounds: Bounds) -> Option<Vec<(Bounds, MaterialId)>> {
    let counts = grid.count_by_material();
    let mut voxels = grid.voxels();
    let mut canvas = Canvas { bounds, cells: vec![State::Empty; bounds.cell_count() as usize], steps: 0 };
    voxels.iter().for_each(|&(cell, material)| canvas.set(cell, State::Waiting(material)));
    voxels.sort_by_cached_key(|&([_, y, _], material)| (counts[&material], material, Reverse(y)));
    let mut boxes = Vec::new();
    for (cell, material) in voxels {
        if canvas.get(cell) == State::Waiting(material) {
            let (grown, _) = AXIS_ORDERS
                .iter()
                .map(|order| canvas.grow(cell, material, order))
                .min_by_key(|&(grown, gain)| (Reverse(gain), grown.cell_count()))?;
            grown.cells().for_each(|cell| canvas.set(cell, State::Covered));
            boxes.push((grown, material));
        }
        if canvas.steps > MOST_STEPS {
            return None;
        }
    }
    boxes.reverse();
    // An earlier box of the same colour may have passed through all that a later one was needed for.
    canvas.cells.fill(State::Empty);
    boxes.retain(|&(bounds, material)| {
        let is_needed = bounds.cells().any(|cell| canvas.get(cell) != State::Waiting(material));
        bounds.cells().for_each(|cell| canvas.set(cell, State::Waiting(material)));
        is_needed
    });
    Some(boxes)
}

impl Canvas {
    /// The box that grows from a cell along some axes in turn, and how many waiting cells it takes.
    fn grow(&mut self, cell: Cell, material: MaterialId, order: &[usize; 3]) -> (Bounds, u64) {
        const MOST_IDLE_LAYERS: i64 = 16;
        let mut grown = Bounds::new(cell, [1; 3]);
        let mut gain = 1;
        for (&axis, step) in order.iter().flat_map(|axis| [(axis, 1), (axis, -1)]) {
            let mut layer = grown;
            let mut idle = 0;
            layer.min[axis] = if step > 0 { grown.end[axis] } else { grown.min[axis] - 1 };
            layer.end[axis] = layer.min[axis] + 1;
            while let Some(taken) = self.takes(&layer, material).filter(|_| idle < MOST_IDLE_LAYERS) {
                (grown, idle) = if taken > 0 { (grown.union(layer), 0) } else { (grown, idle + 1) };
                gain += taken;
                (layer.min[axis], layer.end[axis]) = (layer.min[axis] + step, layer.end[axis] + step);
            }
        }
        (grown, gain)
    }

    /// How many cells of a box are waiting for this material. `None` if one is empty or is waiting for another.
    fn takes(&mut self, cells: &Bounds, material: MaterialId) -> Option<u64> {
        cells.cells().try_fold(0, |taken, cell| {
            self.steps += 1;
            match self.get(cell) {
                State::Covered => Some(taken),
                state => (state == State::Waiting(material)).then_some(taken + 1),
            }
        })
    }

    fn get(&self, cell: Cell) -> State {
        if self.bounds.contains(cell) { self.cells[self.place(cell)] } else { State::Empty }
    }

    fn set(&mut self, cell: Cell, state: State) {
        let place = self.place(cell);
        self.cells[place] = state;
    }

    fn place(&self, cell: Cell) -> usize {
        (0..3).fold(0, |place, i| place * (self.bounds.end[i] - self.bounds.min[i]) + cell[i] - self.bounds.min[i])
            as usize
    }
}
