//! `off-palette`: a colour is not in the declared palette.

use std::collections::BTreeMap;

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::{About, Cause, MOST_FINDINGS};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::trace::Trace;
use crate::base::limits::counted;
use crate::rig::PartId;
use crate::voxel::{Color, Grid};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for (part, trace) in PartId::enumerate(linter.traces()?.iter()) {
        check_part(linter, part, trace);
    }
    Some(())
}

fn check_part(linter: &mut Linter, part: PartId, trace: &Trace) {
    let Some(allowed) = &linter.model.program().declared_colors else { return };
    let mut strays = BTreeMap::new();
    for (material, operation, count) in trace.colorings() {
        if allowed.binary_search(&linter.model.palette()[material].color).is_err() {
            strays.entry((operation.origin.span, material)).or_insert((operation, 0)).1 += count;
        }
    }
    for ((_, material), (operation, count)) in strays.into_iter().take(MOST_FINDINGS) {
        let color = linter.model.palette()[material].color;
        let distance = |other: &&Color| (0..3).map(|i| u32::from(color.0[i].abs_diff(other.0[i])).pow(2)).sum::<u32>();
        let remedy = allowed
            .iter()
            .min_by_key(distance)
            .map_or("add it".into(), |nearest| format!("the nearest that is in it is {nearest}"));
        let mut cells = Grid::default();
        if linter.findings.marks_more(Lint::OffPalette) {
            let _ = cells.stamp(&linter.model.grids()[part], |found| (found == material).then_some(found));
        }
        let message = format!("{color}, on {}, is not in the palette", counted(count, "voxel"));
        let [red, green, blue] = color.0;
        let causes = vec![Cause::Detail(u32::from_be_bytes([0, red, green, blue]))];
        let about = About { causes, ..About::cells(Some((part, cells))) };
        linter.report(warning(Lint::OffPalette, message, remedy), &operation.origin, about);
    }
}
