//! `no-effect`: an operation leaves no trace in the finished model.

use std::collections::BTreeMap;

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::trace::Effect;
use crate::base::{Diagnostic, FileId};
use crate::rig::PartId;
use crate::sculpt::{Action, Operation};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    // A statement that runs many times is idle only if it is idle every time.
    let mut statements = BTreeMap::new();
    let traces = linter.traces()?;
    for (part, trace) in PartId::enumerate(traces.iter()) {
        for (operation, effect) in linter.model.program().operations(part).iter().zip(&trace.effects) {
            let is_idle = !(effect.changes_cells && effect.lasts) && effect.spill.is_none();
            statements.entry(operation.origin.span).or_insert((true, part, operation, effect)).0 &= is_idle;
        }
    }
    for (_, (is_idle, part, operation, effect)) in statements.into_iter().filter(|(span, _)| span.file == FileId(0)) {
        if is_idle {
            linter.report(idle(linter, part, operation, effect), &operation.origin, About::default());
        }
    }
    Some(())
}

fn idle(linter: &Linter, part: PartId, operation: &Operation, effect: &Effect) -> Diagnostic {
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
        Action::Translate(_) | Action::Copy(..) => {
            (format!("this moves no voxel of `{name}` anywhere new"), "check its box and its offset, or remove it")
        }
    };
    warning(Lint::NoEffect, message, remedy)
}
