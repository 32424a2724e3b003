//! Which statement made each voxel. We work it out on demand by sculpting the part again, into a second grid whose
//! cells hold marks of their history in place of materials.

use rustc_hash::FxHashMap;

use crate::base::Diagnostic;
use crate::geometry::{Bounds, Cell};
use crate::program::Program;
use crate::rig::PartId;
use crate::sculpt::{Action, Change, LatticeShape, Operation, Provenance};
use crate::voxel::{BRICK, Exhausted, Fineness, Grid, MaterialId, Meter, Volume};

/// The most marks in a trace. This bounds the memory for a script that moves many shapes many times.
const MOST_MARKS: usize = 4_000_000;

pub struct Trace<'a> {
    operations: &'a [Operation],
    fineness: Fineness,
    /// The index into `marks` of each of the part's own cells.
    marked: Grid,
    marks: Vec<Mark<'a>>,
    /// The effect of each operation.
    pub(crate) effects: Vec<Effect>,
}

/// The last thing that happened to some cells.
#[derive(Clone, Copy)]
struct Mark<'a> {
    operation: &'a Operation,
    /// That operation's index, unless it is another part's.
    index: Option<usize>,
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
    pub fn of(program: &'a Program, part: PartId) -> Result<Self, Diagnostic> {
        Self::whole(program, part, program.operations(part))
    }

    /// The same for a part's operations or a frame's. Voxels that were taken from another part keep their history there.
    pub(crate) fn whole(program: &'a Program, part: PartId, operations: &'a [Operation]) -> Result<Self, Diagnostic> {
        let sources = Sources { program, depth: 4, allowance: &mut 50_000_000 };
        Ok(Self::traced(program, part, operations, &mut { crate::base::limits::WORK }, Some(sources))?)
    }

    /// The operations that made the voxel in a cell: the one that placed it, then each that moved or recoloured it.
    pub fn history(&self, cell: Cell) -> Vec<&'a Operation> {
        self.fineness
            .inward(&Bounds::new(cell, [1; 3]))
            .cells()
            .find_map(|own| self.marked.get(own))
            .map(|mark| self.story(mark))
            .unwrap_or_default()
    }

    fn story(&self, mark: MaterialId) -> Vec<&'a Operation> {
        let mut history: Vec<_> = self.lineage(mark).collect();
        history.reverse();
        history
    }

    /// The finished voxels in groups that have one material and one history, as [`Trace::history`] gives it.
    pub fn groups(&self) -> impl Iterator<Item = (Vec<Bounds>, MaterialId, Vec<&'a Operation>)> {
        let mut groups = std::collections::BTreeMap::<MaterialId, Vec<Bounds>>::new();
        self.marked.boxes().into_iter().for_each(|(bounds, mark)| groups.entry(mark).or_default().push(bounds));
        groups.into_iter().map(|(mark, boxes)| (boxes, self.marks[mark.0 as usize].material, self.story(mark)))
    }

    /// Traces one part alone, taking its steps out of `allowance`.
    pub(crate) fn within(
        program: &Program,
        part: PartId,
        operations: &'a [Operation],
        allowance: &mut u64,
    ) -> Result<Self, Exhausted> {
        Self::traced(program, part, operations, allowance, None)
    }

    fn traced(
        program: &Program,
        part: PartId,
        operations: &'a [Operation],
        allowance: &mut u64,
        mut sources: Option<Sources<'a, '_>>,
    ) -> Result<Self, Exhausted> {
        let fineness = program.rig().parts[part].fineness;
        let volume = &program.volume().refined(fineness);
        if least_work(operations, volume) > *allowance {
            *allowance = 0;
            return Err(Exhausted::Work);
        }
        let mut trace = Self { operations, fineness, marked: Grid::default(), marks: Vec::new(), effects: Vec::new() };
        let mut colored = Grid::default();
        for (index, operation) in operations.iter().enumerate() {
            let change = operation.change(&mut colored, volume)?;
            let effect = trace.follow(index, &change, &colored, volume)?;
            trace.effects.push(effect);
            if let Some(source) = sources.as_mut().and_then(|sources| sources.before(operation)) {
                trace.inherit(index, &change.written, source)?;
            }
            change.apply(&mut colored)?;
            if colored.work() + trace.marked.work() > *allowance || trace.marks.len() > MOST_MARKS {
                *allowance = 0;
                return Err(Exhausted::Work);
            }
        }
        *allowance -= colored.work() + trace.marked.work();
        let mut is_seen = vec![false; trace.marks.len()];
        for last in trace.marked.count_by_material().into_keys() {
            let mut next = Some(last);
            while let Some(MaterialId(mark)) =
                next.filter(|mark| !std::mem::replace(&mut is_seen[mark.0 as usize], true))
            {
                trace.marks[mark as usize].index.into_iter().for_each(|index| trace.effects[index].lasts = true);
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

    /// The operations behind a mark, the latest first.
    fn lineage(&self, mark: MaterialId) -> impl Iterator<Item = &'a Operation> {
        let marks =
            std::iter::successors(Some(self.marks[mark.0 as usize]), |mark| Some(self.marks[mark.earlier?.0 as usize]));
        marks.map(|mark| mark.operation)
    }

    /// Puts the history that some cells had in another part before the operation that took them.
    fn inherit(&mut self, index: usize, cells: &Grid, source: Self) -> Result<(), Exhausted> {
        let first = self.marks.len() as u32;
        let renumbered = |mark: MaterialId| MaterialId(first + mark.0);
        self.marks.extend(source.marks.iter().map(|mark| Mark {
            index: None,
            earlier: mark.earlier.map(renumbered),
            ..*mark
        }));
        let scales = [source.fineness, self.fineness];
        let marked = if scales[0] == scales[1] { source.marked } else { source.marked.resampled(scales)? };
        let (mut earlier, mut marker) = (marked.reader(), Marker::new(self.operations, index, &mut self.marks));
        let mut taken = cells.reader();
        let mark = |cell| Some(marker.mark(earlier.get(cell).map(renumbered), taken.get(cell)?));
        self.marked.overlay(cells.mapped(4, &Meter::unlimited(), mark)?)
    }

    /// Does to the marks what an operation's change is about to do to the voxels.
    fn follow(&mut self, index: usize, change: &Change, colored: &Grid, volume: &Volume) -> Result<Effect, Exhausted> {
        let operation = &self.operations[index];
        let provenance = self.operations[index].action.provenance();
        let removes = change.cleared.count_shared(colored) > change.cleared.count_shared(&change.written);
        let changes_cells = removes || colored.differs_under(&change.written);
        let spill = change.spill.map(|spill| self.fineness.outward(&spill));
        let effect = Effect { changes_cells, lasts: removes && provenance != Provenance::Moved, spill };
        if !changes_cells {
            return Ok(effect);
        }
        match provenance {
            Provenance::New => {
                self.marked.fill_set(&change.cleared, None)?;
                let mut marker = Marker::new(self.operations, index, &mut self.marks);
                self.marked.stamp(&change.written, |material| Some(marker.mark(None, material)))?;
            }
            Provenance::Painted => {
                self.marked.fill_set(&change.cleared, None)?;
                let mut marker = Marker::new(self.operations, index, &mut self.marks);
                let meter = Meter::after(&self.marked);
                let mut marked = self.marked.reader();
                let mut written = change.written.reader();
                let renewed =
                    change.written.mapped(4, &meter, |cell| Some(marker.mark(marked.get(cell), written.get(cell)?)))?;
                self.marked.charge(meter.spent() - self.marked.work())?;
                self.marked.overlay(renewed)?;
            }
            Provenance::Replaced(material) => {
                let meter = Meter::after(&self.marked);
                let earlier = self.marked.within(&change.written, &meter)?;
                self.marked.charge(meter.spent() - self.marked.work())?;
                let mut marker = Marker::new(self.operations, index, &mut self.marks);
                self.marked.stamp(&earlier, |earlier| Some(marker.mark(Some(earlier), material)))?;
            }
            Provenance::Carried | Provenance::Moved => {
                // These operations only carry materials between cells, so running them on the marks moves those too.
                let carried = operation.change(&mut self.marked, volume)?;
                self.marked.fill_set(&carried.cleared, None)?;
                let mut marker = Marker::new(self.operations, index, &mut self.marks);
                self.marked.stamp(&carried.written, |earlier| {
                    Some(marker.mark(Some(earlier), marker.marks[earlier.0 as usize].material))
                })?;
            }
        }
        Ok(effect)
    }
}

/// Traces the parts that voxels were taken from. Past its bounds, a history starts at the taking.
struct Sources<'a, 'b> {
    program: &'a Program,
    depth: usize,
    allowance: &'b mut u64,
}

impl<'a> Sources<'a, '_> {
    /// The part that an operation takes from, as it was then.
    fn before(&mut self, operation: &Operation) -> Option<Trace<'a>> {
        let Action::Patch(patch) = &operation.action else { return None };
        let ([part, count], program) = (patch.source?, self.program);
        // A piece that was severed has other parts at those indices.
        let operations = program
            .operations
            .get(part)
            .filter(|own| own.get(count).is_some_and(|own| own.origin == operation.origin))?;
        let (depth, mut own) = (self.depth.checked_sub(1)?, *self.allowance / 2);
        *self.allowance -= own;
        let further = Sources { program, depth, allowance: &mut *self.allowance };
        let trace = Trace::traced(program, PartId::new(part), &operations[..count], &mut own, Some(further));
        *self.allowance += own;
        trace.ok()
    }
}

/// The work of marking the plain boxes among some operations. With it, a huge model is given up on at once.
fn least_work(operations: &[Operation], volume: &Volume) -> u64 {
    const STEPS_FOR_A_BRICK: u64 = 70;
    let bricks = |operation: &Operation| match operation.action {
        Action::Fill(LatticeShape::Box(bounds), _) if operation.transform.is_identity() => {
            let size = bounds.intersection(&volume.clip()).size();
            size.iter().map(|&side| (side.max(0) as u64).div_ceil(BRICK as u64)).product()
        }
        _ => 0,
    };
    STEPS_FOR_A_BRICK * operations.iter().map(bricks).sum::<u64>()
}

/// Makes the marks of one operation, each only once.
struct Marker<'a, 'b> {
    operation: &'a Operation,
    index: usize,
    marks: &'b mut Vec<Mark<'a>>,
    made: FxHashMap<(Option<MaterialId>, MaterialId), MaterialId>,
}

impl<'a, 'b> Marker<'a, 'b> {
    fn new(operations: &'a [Operation], index: usize, marks: &'b mut Vec<Mark<'a>>) -> Self {
        Self { operation: &operations[index], index, marks, made: FxHashMap::default() }
    }

    fn mark(&mut self, earlier: Option<MaterialId>, material: MaterialId) -> MaterialId {
        *self.made.entry((earlier, material)).or_insert_with(|| {
            self.marks.push(Mark { operation: self.operation, index: Some(self.index), earlier, material });
            MaterialId(self.marks.len() as u32 - 1)
        })
    }
}
