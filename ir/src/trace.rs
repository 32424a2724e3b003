//! Which statement made each voxel. It is worked out on demand, by running a part's operations again with a
//! mark of its history in each cell in place of a material.

use rustc_hash::FxHashMap;

use crate::change::Change;
use crate::grid::{Exhausted, Meter, SPACE};
use crate::sculptor::clip_for;
use crate::transform::CellMap;
use crate::{Action, Bounds, Cell, DAffine3, DVec3, Diagnostic, Grid, MaterialId, Operation, Program, Transform};

/// Marks at most, which bounds the memory of a script that moves many shapes many times.
const MOST_MARKS: usize = 4_000_000;

/// The history of one part's voxels.
pub struct Trace<'a> {
    operations: &'a [Operation],
    /// Each cell's index into `marks`.
    marked: Grid,
    marks: Vec<Mark>,
    /// For each operation.
    pub(crate) effects: Vec<Effect>,
}

/// The last thing that happened to some cells.
#[derive(Clone, Copy)]
struct Mark {
    operation: usize,
    /// The mark that the cells had before, if the operation moved or recoloured them.
    earlier: Option<MaterialId>,
    material: MaterialId,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effect {
    pub(crate) changes_cells: bool,
    /// Whether anything that it did is still in the finished part.
    pub(crate) lasts: bool,
    /// The box around its cells, if some of them fall outside the volume.
    pub(crate) spill: Option<Bounds>,
}

impl<'a> Trace<'a> {
    /// Traces the part at an index of the rig. This takes a few times the work and memory of compiling it, within
    /// the same limits.
    pub fn of(program: &'a Program, part: usize) -> Result<Self, Diagnostic> {
        crate::Replay::new(program, program.operations(part)).trace()
    }

    /// The operations that made the voxel in a cell: the one that placed it, then each that moved or recoloured it.
    pub fn history(&self, cell: Cell) -> Vec<&'a Operation> {
        let mut history: Vec<_> = self.marked.get(cell).into_iter().flat_map(|mark| self.lineage(mark)).collect();
        history.reverse();
        history
    }

    /// The finished voxels in groups that have one material and one history, as [`Trace::history`] gives it.
    pub fn groups(&self) -> impl Iterator<Item = (Vec<Bounds>, MaterialId, Vec<&'a Operation>)> {
        let mut groups = std::collections::BTreeMap::<MaterialId, Vec<Bounds>>::new();
        self.marked.boxes().into_iter().for_each(|(bounds, mark)| groups.entry(mark).or_default().push(bounds));
        groups.into_iter().map(|(mark, boxes)| {
            let history = self.history(boxes[0].min);
            (boxes, self.marks[mark.0 as usize].material, history)
        })
    }

    /// Like [`Trace::of`], taking its steps out of `allowance`.
    pub(crate) fn within(
        program: &Program,
        operations: &'a [Operation],
        allowance: &mut u64,
    ) -> Result<Self, Exhausted> {
        let clip = clip_for(program.volume().size);
        let mut trace = Self { operations, marked: Grid::default(), marks: Vec::new(), effects: Vec::new() };
        let (mut colored, mut scratch_work) = (Grid::default(), 0);
        for index in 0..operations.len() {
            let (effect, work) = trace.apply(index, &mut colored, &clip)?;
            trace.effects.push(effect);
            scratch_work += work;
            if scratch_work + colored.work() + trace.marked.work() > *allowance || trace.marks.len() > MOST_MARKS {
                *allowance = 0;
                return Err(Exhausted::Work);
            }
        }
        *allowance -= scratch_work + colored.work() + trace.marked.work();
        let mut is_seen = vec![false; trace.marks.len()];
        for last in trace.marked.count_by_material().into_keys() {
            let mut next = Some(last);
            while let Some(MaterialId(mark)) =
                next.filter(|mark| !std::mem::replace(&mut is_seen[mark.0 as usize], true))
            {
                trace.effects[trace.marks[mark as usize].operation].lasts = true;
                next = trace.marks[mark as usize].earlier;
            }
        }
        Ok(trace)
    }

    /// Each material in the finished part, the operation that gave it to some cells, and how many those are.
    pub(crate) fn colorings(&self) -> impl Iterator<Item = (MaterialId, &'a Operation, u64)> {
        self.marked.count_by_material().into_iter().filter_map(|(mark, count)| {
            let coloring = self.lineage(mark).find(|operation| !operation.action.moves_cells())?;
            Some((self.marks[mark.0 as usize].material, coloring, count))
        })
    }

    /// From the latest operation back.
    fn lineage(&self, mark: MaterialId) -> impl Iterator<Item = &'a Operation> {
        let marks =
            std::iter::successors(Some(self.marks[mark.0 as usize]), |mark| Some(self.marks[mark.earlier?.0 as usize]));
        marks.map(|mark| &self.operations[mark.operation])
    }

    /// Applies one operation to both grids, and returns its effect and the work that neither grid has counted.
    fn apply(&mut self, index: usize, colored: &mut Grid, clip: &Bounds) -> Result<(Effect, u64), Exhausted> {
        let (operation, mut stamp) = (&self.operations[index], Grid::default());
        if let Some(change) = operation.change(colored, clip)? {
            let effect = self.follow(index, &change, colored, clip)?;
            return change.apply(colored).map(|()| (effect, 0));
        }
        let mut effect = Effect::default();
        match operation.action {
            Action::Fill(shape, material) => {
                operation.apply(&mut stamp, clip)?;
                effect.spill =
                    shape.placed_bounds(&operation.transform).filter(|bounds| bounds.intersection(clip) != *bounds);
                if effect.spill.is_some() && !operation.transform.keeps_cells() && !stamp.is_empty() {
                    effect.spill = sampled_spill(operation, clip, stamp.count())?.then_some(effect.spill).flatten();
                }
                effect.changes_cells = colored.differs_under(&stamp);
                if effect.changes_cells {
                    self.marks.push(Mark { operation: index, earlier: None, material });
                    self.marked.stamp(&stamp, |_| Some(MaterialId(self.marks.len() as u32 - 1)))?;
                }
            }
            Action::Clear(shape) => {
                shape.draw(&operation.transform, &mut stamp, clip, Some(MaterialId(0)))?;
                effect.changes_cells = colored.meets(&stamp);
                effect.lasts = true;
                operation.apply(&mut self.marked, clip)?;
            }
            Action::Replace { from, to } => {
                let before = self.marked.clone();
                let recolor = |material| (material == from && from != to).then_some(to);
                effect.changes_cells = self.carry_marks(index, &before, recolor)?;
            }
            _ => {
                let source = operation.motion().map_or(SPACE, |motion| motion.source);
                let read = colored.moved(&source, &CellMap::IDENTITY, &SPACE)?;
                let moved = operation.moved_voxels(colored, clip)?;
                let reached = operation.motion().zip(read.bounds()).map(|(motion, read)| motion.map.bounds(&read));
                effect.spill = reached.filter(|_| moved.count() < read.count());
                let is_move = matches!(operation.action, Action::Translate(_));
                effect.changes_cells = colored.differs_under(&moved) || (is_move && moved.count() < read.count());
                if effect.changes_cells {
                    let marks = operation.moved_voxels(&mut self.marked, clip)?;
                    if is_move {
                        self.marked.fill_box(&SPACE, None)?;
                    }
                    self.carry_marks(index, &marks, Some)?;
                }
                stamp.charge(3 * (moved.work() - colored.work()))?;
            }
        }
        operation.apply(colored, clip).map(|()| (effect, stamp.work()))
    }

    /// Does to the marks what a change is about to do to the voxels.
    fn follow(&mut self, index: usize, change: &Change, colored: &Grid, clip: &Bounds) -> Result<Effect, Exhausted> {
        let operation = &self.operations[index];
        let removes = change.cleared.count_shared(colored) > change.cleared.count_shared(&change.written);
        let changes_cells = removes || colored.differs_under(&change.written);
        let effect = Effect { changes_cells, lasts: removes, spill: change.spill };
        if !changes_cells {
            return Ok(effect);
        }
        let (is_blind, recolors) = match &operation.action {
            Action::Edit(edit) => (edit.is_blind(), true),
            Action::Stroke(stroke) => (false, stroke.reads_grid()),
            _ => (false, true),
        };
        if is_blind && let Some(marks) = operation.change(&mut self.marked, clip)? {
            self.marked.fill_set(&marks.cleared, None)?;
            return self.carry_marks(index, &marks.written, Some).map(|_| effect);
        }
        self.marked.fill_set(&change.cleared, None)?;
        // A voxel that is only recoloured keeps its history.
        let (marks, mut renewed, mut written) = (&mut self.marks, FxHashMap::default(), change.written.reader());
        let (meter, mut marked) = (Meter::after(&self.marked), self.marked.reader());
        let mut mark = |earlier: Option<MaterialId>, material: MaterialId| {
            *renewed.entry((earlier, material)).or_insert_with(|| {
                marks.push(Mark { operation: index, earlier, material });
                MaterialId(marks.len() as u32 - 1)
            })
        };
        if recolors {
            let renewed = change.written.mapped(4, &meter, |cell| Some(mark(marked.get(cell), written.get(cell)?)))?;
            self.marked.charge(meter.spent() - self.marked.work())?;
            self.marked.overlay(renewed)?;
        } else {
            self.marked.stamp(&change.written, |material| Some(mark(None, material)))?;
        }
        Ok(effect)
    }

    /// Writes marked cells, with a new mark for each whose material `change` gives a new one for. Says if any did.
    fn carry_marks(
        &mut self,
        operation: usize,
        cells: &Grid,
        change: impl Fn(MaterialId) -> Option<MaterialId>,
    ) -> Result<bool, Exhausted> {
        let (marks, mut renewed) = (&mut self.marks, FxHashMap::default());
        let count = marks.len();
        self.marked.stamp(cells, |earlier| {
            let Some(material) = change(marks[earlier.0 as usize].material) else { return Some(earlier) };
            Some(*renewed.entry(earlier).or_insert_with(|| {
                marks.push(Mark { operation, earlier: Some(earlier), material });
                MaterialId(marks.len() as u32 - 1)
            }))
        })?;
        Ok(self.marks.len() > count)
    }
}

/// The bounds of a turned shape are loose, so it is drawn again with a border to see whether it really crosses.
fn sampled_spill(operation: &Operation, clip: &Bounds, inside: u64) -> Result<bool, Exhausted> {
    let shifted = Transform::default().after(DAffine3::from_translation(DVec3::ONE) * operation.transform.forward());
    let Ok(transform) = shifted else { return Ok(true) };
    let (mut wider, border) = (Grid::default(), Bounds::new([0; 3], clip.end.map(|end| end + 2)).intersection(&SPACE));
    Operation { transform, ..operation.clone() }.apply(&mut wider, &border).map(|()| wider.count() > inside)
}
