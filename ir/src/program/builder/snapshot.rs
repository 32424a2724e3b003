//! Going on from the end of an earlier script, without doing its sculpting again.
//!
//! A builder that resumes takes the earlier statements as usual, but gives their queries the answers that they had, and
//! sculpts nothing. After them, it puts the remembered voxels in place of each part's operations.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Builder;
use crate::base::{Code, Diagnostic, Origin};
use crate::geometry::{Bounds, Cell, Transform};
use crate::rig::PartId;
use crate::sculpt::{Action, Operation, Patch, Spot, Tally};
use crate::voxel::{Color, Finish, Grid, Material, MaterialId};

/// Sculpting that takes fewer steps than this is quick enough to do again, and more than this too slow to do unasked.
const WORTHWHILE_WORK: std::ops::Range<u64> = 100_000..200_000_000;
const MOST_BYTES: u64 = 24 << 20;

/// The voxels at the end of a script, and the answers to its queries.
#[derive(Debug)]
pub struct Snapshot {
    materials: Vec<Material>,
    parts: Vec<Arc<Patch>>,
    answers: Vec<Answer>,
    /// The work that the script's sculpting took.
    work: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Answer {
    /// The count, the corners of the bounds, and the bricks that it took to find them.
    Tally(u64, Option<[Cell; 2]>, usize),
    Spots(Vec<Spot>),
}

#[derive(Debug, Default)]
pub(super) struct Resumption {
    /// `None` unless a snapshot is wanted.
    answers: Option<Vec<Answer>>,
    /// The snapshot whose script is still going by.
    pending: Option<Arc<Snapshot>>,
    /// The work of the snapshot that is in place.
    earlier_work: Option<u64>,
}

/// A material's colour, finish, night colour, smoothness and family.
type StoredMaterial = ([u8; 3], [u8; 4], Option<[u8; 3]>, bool, u64);

impl Snapshot {
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Whether it saves time even if the script is short.
    pub fn is_costly(&self) -> bool {
        self.work >= WORTHWHILE_WORK.start
    }

    /// A line of JSON, and then the grids. Only the same release on the same machine can read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = |&Material { color, finish, is_smooth, family }: &Material| -> StoredMaterial {
            (
                color.0,
                [finish.opacity, finish.metal, finish.roughness, finish.glow],
                finish.night.map(|night| night.0),
                is_smooth,
                family,
            )
        };
        let head = (Vec::from_iter(self.materials.iter().map(stored)), &self.answers, self.work);
        let mut bytes = serde_json::to_vec(&head).unwrap_or_default();
        bytes.reserve(self.parts.iter().map(|part| part.written.bytes() as usize).sum());
        bytes.push(b'\n');
        self.parts.iter().for_each(|part| part.written.pack(&mut bytes));
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut pieces = bytes.splitn(2, |&byte| byte == b'\n');
        let (materials, answers, work): (Vec<StoredMaterial>, _, _) = serde_json::from_slice(pieces.next()?).ok()?;
        let mut grids = pieces.next()?;
        let mut parts = Vec::new();
        while !grids.is_empty() {
            parts.push(Patch::writing(Grid::unpack(&mut grids)?));
        }
        let material =
            |(color, [opacity, metal, roughness, glow], night, is_smooth, family): StoredMaterial| Material {
                color: Color(color),
                finish: Finish { opacity, metal, roughness, glow, night: night.map(Color) },
                is_smooth,
                family,
            };
        Some(Self { materials: materials.into_iter().map(material).collect(), parts, answers, work })
    }
}

impl Answer {
    pub(super) fn of_tally(&(Tally { count, bounds }, bricks): &(Tally, usize)) -> Self {
        Self::Tally(count, bounds.map(|bounds| [bounds.min, bounds.end]), bricks)
    }

    pub(super) fn into_tally(self) -> Option<(Tally, usize)> {
        let Self::Tally(count, bounds, bricks) = self else { return None };
        Some((Tally { count, bounds: bounds.map(|[min, end]| Bounds { min, end }) }, bricks))
    }

    pub(super) fn into_spots(self) -> Option<Vec<Spot>> {
        if let Self::Spots(spots) = self { Some(spots) } else { None }
    }
}

impl Builder {
    /// Has the program come with a snapshot, if it needs voxels. `earlier` is that of the statements that come first.
    pub fn keep_snapshot(&mut self, earlier: Option<Arc<Snapshot>>) {
        self.resumption = Resumption { answers: Some(Vec::new()), pending: earlier, earlier_work: None };
    }

    pub fn answer_count(&self) -> usize {
        self.resumption.answers.as_ref().map_or(0, Vec::len)
    }

    /// Ends the earlier statements, if there were any.
    pub fn resume(&mut self) -> Result<(), Diagnostic> {
        let Some(snapshot) = self.resumption.pending.take() else { return Ok(()) };
        if snapshot.parts.len() != self.parts.len() || snapshot.answers.len() != self.answer_count() {
            return Err(misfit());
        }
        let ids: Vec<_> = snapshot.materials.iter().map(|&material| self.palette.intern(material)).collect();
        let is_same_order = ids.iter().zip(0..).all(|(id, index)| id.0 == index);
        for (part, voxels) in PartId::enumerate(&snapshot.parts) {
            let renumbered =
                || Grid::united([&voxels.written], |_, id| ids.get(id.0 as usize).copied().unwrap_or(MaterialId(0)));
            let action = Action::Patch(if is_same_order { voxels.clone() } else { Patch::writing(renumbered()?) });
            self.parts[part].operations =
                vec![Operation { action, transform: Transform::default(), origin: Origin::default() }];
        }
        self.resumption.earlier_work = Some(snapshot.work);
        self.planned_work = Default::default();
        self.has_voxelised = false;
        Ok(())
    }

    /// Whether the statements are those of an earlier script, whose voxels are known already.
    pub(super) fn is_passing_over(&self) -> bool {
        self.resumption.pending.is_some()
    }

    /// Answers a query about voxels: as it was answered before, or else by asking.
    pub(super) fn answer<T>(
        &mut self,
        ask: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
        store: fn(&T) -> Answer,
        load: fn(Answer) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let answer = match &self.resumption.pending {
            Some(earlier) => earlier.answers.get(self.answer_count()).cloned().and_then(load).ok_or_else(misfit)?,
            None => ask(self)?,
        };
        self.resumption.answers.iter_mut().for_each(|answers| answers.push(store(&answer)));
        Ok(answer)
    }

    /// The snapshot of the finished script, if one is wanted and would be of use.
    pub(super) fn snapshot(&mut self) -> Option<Snapshot> {
        let answers = self.resumption.answers.take()?;
        let earlier_work = self.resumption.earlier_work;
        let paints = |operation: &Operation| {
            matches!(operation.action, Action::Stroke(_) | Action::Stamp(_) | Action::Edit(_))
                && operation.action.reads_grid()
        };
        let is_needed = earlier_work.is_some()
            || self.has_voxelised
            || self.parts.values().flat_map(|part| &part.operations).any(paints);
        if !is_needed || self.body.has_severed() || self.planned_work.0.spent() >= WORTHWHILE_WORK.end {
            return None;
        }
        let had_voxelised = self.has_voxelised;
        let mut bytes = 0;
        let ids = self.parts.ids();
        let voxels = |part: PartId| {
            let voxels = match &self.parts[part].operations[..] {
                [Operation { action: Action::Patch(known), origin, .. }] if *origin == Origin::default() => {
                    known.clone()
                }
                _ => Patch::writing(self.grid(part).ok()?.clone()),
            };
            bytes += voxels.written.bytes();
            (bytes <= MOST_BYTES).then_some(voxels)
        };
        let parts: Option<Vec<_>> = ids.map(voxels).collect();
        self.has_voxelised = had_voxelised;
        let work = earlier_work.unwrap_or(0) + self.usage.work().max(self.planned_work.0.spent()) + self.body.work();
        Some(Snapshot {
            materials: self.palette.iter().map(|(_, material)| *material).collect(),
            parts: parts?,
            answers,
            work,
        })
    }
}

fn misfit() -> Diagnostic {
    Code::Io.error("the cache does not fit the script")
}
