//! Statements for parts that share cells.

use super::field::{Layers, Many, Name};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Empties a part wherever other parts have voxels.
    ///
    /// It makes a socket for a limb, or a sleeve for a rod. It takes the parts as they are sculpted so far, unposed.
    pub(super) struct CarvePart("carve-part", Overlaps, Severs, "carve-part part=hull source=[turret]") {
        /// The part or frame to carve, or several. A source among them is left as it is.
        part("part"): Name,
        /// The parts to carve it with, which do not change.
        sources("source"): Many<Name>,
        /// How many more layers to take out around them.
        gap("gap"): Layers = 0.0,
    }
}

impl Run for CarvePart {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, frame) = evaluator.part_or_frame(Some(&self.part), statement)?;
        let sources = self.sources.iter().map(|source| evaluator.existing_part(source).map(|(index, _)| index));
        let sources = sources.collect::<Outcome<Vec<_>>>()?;
        let origin = evaluator.origin(statement);
        let carved = match frame {
            Some(frame) => evaluator.builder.carve_frame_by(frame, &sources, self.gap, origin),
            None => evaluator.builder.carve_by(part, &sources, self.gap, &origin),
        };
        evaluator.accept_or_halt(carved, statement.span)
    }
}

statement! {
    /// Stops all flicker between parts that share cells.
    ///
    /// It may stand anywhere in the script. Where parts of the finished model share a visible cell at rest, they all
    /// get the colour of one of them there. No voxel is added or removed.
    pub(super) struct SettleZFighting("settle-z-fighting", Overlaps, Severs, "settle-z-fighting") {
        /// The parts whose colours win, the first of them above all. Among the rest the part that is defined later
        /// wins, which is the one that pictures show.
        winners("prefer"): Option<Many<Name>>,
    }
}

impl Run for SettleZFighting {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let winners = self.winners.iter().flatten().map(|part| evaluator.existing_part(part).map(|(index, _)| index));
        let winners = winners.collect::<Outcome<_>>()?;
        evaluator.builder.settle_z_fighting(winners, evaluator.origin(statement));
        Ok(())
    }
}
