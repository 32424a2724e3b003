//! `floating-voxels`: some voxels of a part touch nothing.

use rustc_hash::FxHashSet;

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, grid_of, warning};
use crate::analysis::lint::pieces::Piece;
use crate::analysis::lint::wording::cell_text;
use crate::analysis::trace::Trace;
use crate::base::Span;
use crate::base::limits::counted;
use crate::sculpt::Action;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let contacts = linter.contacts()?;
    let mut blamed_fills = FxHashSet::default();
    for (_, piece) in contacts.loose().filter(|(_, piece)| !contacts.is_detached[piece.part]) {
        report(linter, piece, &linter.traces()?[piece.part], &mut blamed_fills);
    }
    Some(())
}

fn report(linter: &mut Linter, piece: &Piece, trace: &Trace, blamed_fills: &mut FxHashSet<Span>) {
    let history = trace.history(piece.runs[0].bounds().min);
    let Some(&fill) = history.first() else { return };
    // We blame the copy only if the original fill has not been blamed.
    let copy = history
        .iter()
        .rfind(|operation| operation.action.moves_cells() && !matches!(operation.action, Action::Translate(_)));
    let culprit = copy.filter(|_| !blamed_fills.contains(&fill.origin.span)).map_or(fill, |copy| copy);
    blamed_fills.insert(culprit.origin.span);
    let count = piece.count;
    let name = linter.part_name(piece.part);
    let place = if count == 1 {
        format!("at {}", cell_text(piece.bounds.min))
    } else {
        format!("from {} to {}", cell_text(piece.bounds.min), cell_text(piece.bounds.max()))
    };
    let message = format!(
        "{} of `{name}`, {place}, {} joined to the rest of the model",
        counted(count, "voxel"),
        if count == 1 { "is not" } else { "are not" }
    );
    let mut warning =
        warning(Lint::FloatingVoxels, message, "move or extend this until it touches, or clear those cells");
    if culprit.origin.span != fill.origin.span {
        warning = warning.with_note(fill.origin.span, "copied from this");
    }
    let cells = Some((piece.part, grid_of(piece.runs.iter().map(|run| run.bounds()))));
    linter.report(warning, &culprit.origin, About { parts: vec![piece.part], ..About::cells(cells) });
}
