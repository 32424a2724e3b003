//! `empty-model`, `no-effect`, `clipped` and `off-palette`: what became of each operation.

use std::collections::BTreeMap;

use super::{Lint, Linter, counted, grid_of, warning};
use crate::sculptor::clip_for;
use crate::trace::Effect;
use crate::{Action, Axis, Bounds, Choice, Color, Diagnostic, FileId, Grid, Operation, Trace};

pub(super) fn check(linter: &mut Linter) -> Option<()> {
    let (program, traces) = (linter.model.program(), linter.traces()?);
    if linter.model.grids().iter().all(Grid::is_empty) {
        let remedy = "sculpt something inside the volume, such as with `fill-box`";
        linter.report(warning(Lint::EmptyModel, "the model has no voxels", remedy), &program.origin, None);
    }
    // A statement that runs many times is idle only if it is so every time.
    let mut statements = BTreeMap::new();
    for (part, trace) in traces.iter().enumerate() {
        for (operation, effect) in program.operations(part).iter().zip(&trace.effects) {
            let is_idle = !(effect.changes_cells && effect.lasts) && effect.spill.is_none();
            statements.entry(operation.origin.span).or_insert((true, part, operation, effect)).0 &= is_idle;
            if let Some(reach) = effect.spill {
                report_clipped(linter, part, operation, reach);
            }
        }
        off_palette(linter, part, trace);
    }
    for (_, (is_idle, part, operation, effect)) in statements.into_iter().filter(|(span, _)| span.file == FileId(0)) {
        if is_idle {
            linter.report(idle(linter, part, operation, effect), &operation.origin, None);
        }
    }
    Some(())
}

fn idle(linter: &Linter, part: usize, operation: &Operation, effect: &Effect) -> Diagnostic {
    let name = linter.part_name(part);
    let (message, remedy) = match operation.action {
        _ if effect.changes_cells => {
            ("later operations overwrite or clear everything that this does".into(), "remove it, or move it below them")
        }
        Action::Fill(shape, _) if shape.bounds().is_empty() => {
            ("this fills nothing, since a size is 0".into(), "give it a size of 1 or more")
        }
        Action::Fill(..) => {
            ("every cell that this fills has that colour already".into(), "remove it, or check its place and colour")
        }
        Action::Clear(_) => {
            (format!("`{name}` has no voxels where this clears"), "check its place and its part, or remove it")
        }
        Action::Replace { from, .. } => (
            format!("this recolours nothing in `{name}`, from {}", linter.model.palette()[from].color),
            "`inspect` lists the colours in use",
        ),
        Action::Mirror { plane, at } => (
            format!("`{name}` has nothing new below {plane} = {at} to mirror"),
            "`mirror` copies the low side onto the high side, so sculpt the low side first",
        ),
        Action::Stroke(_) | Action::Stamp(_) => (
            format!("this changes no cell of `{name}`"),
            "check its place, its part, its `mode` and its `where`, or remove it",
        ),
        Action::Patch(_) => ("this changes no cell".into(), "check its place, and that the body is thick enough there"),
        Action::Edit(_) => (format!("this changes no cell of `{name}`"), "check its place and its part, or remove it"),
        _ => (format!("this moves no voxel of `{name}` anywhere new"), "check its box and its offset, or remove it"),
    };
    warning(Lint::NoEffect, message, remedy)
}

fn report_clipped(linter: &mut Linter, part: usize, operation: &Operation, reach: Bounds) {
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
    // The cut faces are the ones to show.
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
    let cells = (linter.counts[Lint::Clipped as usize] < super::MOST_FINDINGS).then(|| (part, grid_of(cuts)));
    linter.report(
        warning(Lint::Clipped, message, "move or shrink it; or, if the cut is meant, put it in `allow clipped { … }`"),
        &operation.origin,
        cells,
    );
}

fn off_palette(linter: &mut Linter, part: usize, trace: &Trace) {
    let Some(allowed) = &linter.model.program().declared_colors else { return };
    let mut strays = BTreeMap::new();
    for (material, operation, count) in trace.colorings() {
        if allowed.binary_search(&linter.model.palette()[material].color).is_err() {
            strays.entry((operation.origin.span, material)).or_insert((operation, 0)).1 += count;
        }
    }
    for ((_, material), (operation, count)) in strays.into_iter().take(super::MOST_FINDINGS) {
        let color = linter.model.palette()[material].color;
        let distance = |other: &&Color| (0..3).map(|i| u32::from(color.0[i].abs_diff(other.0[i])).pow(2)).sum::<u32>();
        let remedy = allowed
            .iter()
            .min_by_key(distance)
            .map_or("add it".into(), |nearest| format!("the nearest that is in it is {nearest}"));
        let mut cells = Grid::default();
        let _ = cells.stamp(&linter.model.grids()[part], |found| (found == material).then_some(found));
        let message = format!("{color}, on {}, is not in the palette", counted(count, "voxel"));
        linter.report(warning(Lint::OffPalette, message, remedy), &operation.origin, Some((part, cells)));
    }
}
