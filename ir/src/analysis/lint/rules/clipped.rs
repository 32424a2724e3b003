//! `clipped`: some of an operation's cells fall outside the volume.

use crate::analysis::lint::Lint;
use crate::analysis::lint::linter::{Linter, grid_of, warning};
use crate::base::Choice;
use crate::geometry::{Axis, Bounds};
use crate::sculpt::{Operation, clip_for};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for (part, trace) in linter.traces()?.iter().enumerate() {
        for (operation, effect) in linter.model.program().operations(part).iter().zip(&trace.effects) {
            if let Some(reach) = effect.spill {
                report(linter, part, operation, reach);
            }
        }
    }
    Some(())
}

fn report(linter: &mut Linter, part: usize, operation: &Operation, reach: Bounds) {
    let clip = clip_for(linter.model.program().volume().size);
    let mut sides = Vec::new();
    for (i, axis) in Axis::ALL.iter().enumerate() {
        sides.extend((reach.min[i] < 0).then(|| format!("{axis} = {}, below 0", reach.min[i])));
        sides.extend(
            (reach.end[i] > clip.end[i]).then(|| format!("{axis} = {}, past {}", reach.max()[i], clip.max()[i])),
        );
    }
    let inside = reach.intersection(&clip);
    let share = if inside.is_empty() { "all" } else { "some" };
    let message =
        format!("{share} of this falls outside the volume and is dropped: it reaches {}", sides.join("; and "));
    // We flag the cells on the sides where the volume cuts the operation off.
    let cuts = (0..6)
        .filter(|side| if side % 2 == 0 { reach.min[side / 2] < 0 } else { reach.end[side / 2] > clip.end[side / 2] })
        .map(|side| {
            let (mut face, i) = (inside, side / 2);
            if side % 2 == 0 {
                face.end[i] = face.end[i].min(1)
            } else {
                face.min[i] = face.min[i].max(clip.end[i] - 1)
            }
            face
        });
    let cells = linter.has_room_for(Lint::Clipped).then(|| (part, grid_of(cuts)));
    linter.report(
        warning(Lint::Clipped, message, "move or shrink it; or, if the cut is meant, put it in `allow clipped { … }`"),
        &operation.origin,
        cells,
    );
}
