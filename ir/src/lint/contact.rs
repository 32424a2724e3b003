//! `floating-voxels` and `detached-part`: pieces that are not joined to the body of the model.

use rustc_hash::FxHashSet;

use super::pieces::{self, Piece};
use super::{Lint, Linter, WORK, cell_text, counted, grid_of, warning};
use crate::transform::enclose;
use crate::{Action, Animation, DAffine3, Trace};

/// Evenly spaced times of each clip to look at, besides as many of its keys.
const MOMENTS: usize = 12;

pub(super) fn check(linter: &mut Linter) -> Option<()> {
    let (rig, pieces, mut allowance) = (linter.model.rig(), pieces::find(linter.model.grids())?, WORK);
    if pieces.len() < 2 {
        return Some(());
    }
    // The body is the largest piece of the part nearest the root.
    let largest_of = |part| pieces.iter().position(|piece: &Piece| piece.part == part);
    let body = rig.parents_first().into_iter().find_map(largest_of)?;
    let rest = rig.rest_pose();
    let clusters = pieces::clusters(&pieces, &rest, &mut allowance)?;
    let is_loose = loose_at_rest(linter, &pieces, &rest, &clusters, body);
    let mut is_detached = vec![true; rig.parts.len()];
    pieces.iter().zip(&is_loose).for_each(|(piece, is_loose)| is_detached[piece.part] &= is_loose);

    let mut blamed_fills = FxHashSet::default();
    for (index, piece) in pieces.iter().enumerate().filter(|&(index, _)| is_loose[index]) {
        let is_carried =
            holder(linter, piece.part).and_then(largest_of).is_some_and(|holder| clusters[holder] == clusters[index]);
        if !is_detached[piece.part] {
            report_floating(linter, piece, &linter.traces()?[piece.part], &mut blamed_fills);
        } else if !is_carried && largest_of(piece.part) == Some(index) {
            report_detached(linter, piece.part, None);
        }
    }

    let attached: Vec<_> =
        (0..rig.parts.len()).filter_map(largest_of).filter(|&piece| clusters[piece] == clusters[body]).collect();
    for animation in rig.animations.iter().filter(|animation| !animation.tracks.is_empty() && attached.len() > 1) {
        for time in moments(animation) {
            let pose = rig.pose_at(animation, time);
            let clusters = pieces::clusters(&pieces, &pose, &mut allowance)?;
            let is_joined = |a: usize, b: usize| clusters[a] == clusters[b];
            for &piece in attached
                .iter()
                .filter(|&&piece| !is_joined(piece, body) && !crate::Model::is_hidden_by(&pose[pieces[piece].part]))
            {
                let part = pieces[piece].part;
                if holder(linter, part).and_then(largest_of).is_some_and(|holder| !is_joined(holder, piece)) {
                    report_detached(linter, part, Some((animation, time)));
                }
            }
        }
    }
    Some(())
}

/// For each piece, whether it is apart from the body. Things of some size that stand beside it on the ground, in a
/// root part, are scenery.
fn loose_at_rest(linter: &Linter, pieces: &[Piece], rest: &[DAffine3], clusters: &[usize], body: usize) -> Vec<bool> {
    let mut totals = vec![(0, i64::MAX, false); pieces.len()];
    for (piece, &cluster) in pieces.iter().zip(clusters) {
        let (count, bottom, has_root) = &mut totals[cluster];
        *count += piece.count;
        *bottom = enclose(&rest[piece.part], &piece.bounds).min[1].min(*bottom);
        *has_root |= linter.model.rig().parts[piece.part].parent_index().is_none();
    }
    let (body_count, ground, _) = totals[clusters[body]];
    let is_scenery = |(count, bottom, has_root): (u64, i64, bool)| {
        has_root && bottom == ground && ground <= 0 && (count >= 27 || 4 * count >= body_count)
    };
    clusters.iter().map(|&cluster| cluster != clusters[body] && !is_scenery(totals[cluster])).collect()
}

/// The nearest ancestor that has voxels.
fn holder(linter: &Linter, part: usize) -> Option<usize> {
    linter.model.rig().lineage(part).skip(1).find(|&part| !linter.model.grids()[part].is_empty())
}

fn moments(animation: &Animation) -> Vec<f64> {
    let period = f64::from(animation.period_ms);
    let mut keyed: Vec<_> =
        animation.tracks.iter().flat_map(|track| &track.keys).map(|key| key.time_ms.min(animation.period_ms)).collect();
    keyed.sort_unstable();
    keyed.dedup();
    let keyed = keyed.iter().step_by(keyed.len().div_ceil(MOMENTS).max(1)).map(|&time| f64::from(time));
    keyed.chain((0..MOMENTS).map(|step| (period * (step as f64 + 0.5) / MOMENTS as f64).round())).collect()
}

fn report_floating(linter: &mut Linter, piece: &Piece, trace: &Trace, blamed_fills: &mut FxHashSet<crate::Span>) {
    let history = trace.history(piece.runs[0].bounds().min);
    let Some(&fill) = history.first() else { return };
    // A copy is at fault only if what it copied is not.
    let copy = history
        .iter()
        .rfind(|operation| operation.action.moves_cells() && !matches!(operation.action, Action::Translate(_)));
    let culprit = copy.filter(|_| !blamed_fills.contains(&fill.origin.span)).map_or(fill, |copy| copy);
    blamed_fills.insert(culprit.origin.span);
    let (count, name) = (piece.count, linter.part_name(piece.part));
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
    linter.report(warning, &culprit.origin, Some((piece.part, grid_of(piece.runs.iter().map(|run| run.bounds())))));
}

fn report_detached(linter: &mut Linter, part: usize, moment: Option<(&Animation, f64)>) {
    let (rig, name) = (linter.model.rig(), linter.part_name(part));
    let Some(bounds) = linter.model.grids()[part].bounds() else { return };
    let holder =
        holder(linter, part).map_or("the rest of the model".into(), |holder| format!("`{}`", linter.part_name(holder)));
    let mover = moment.and_then(|(animation, _)| {
        rig.lineage(part).find_map(|part| rig.driven(animation).find(|(_, joint)| joint.part.index == Some(part)))
    });
    let (warning, origin) = match (moment, mover) {
        (Some((animation, time)), Some((track, joint))) => {
            let message = format!("`{name}` comes away from {holder} at {time} ms of `{}`", animation.name);
            let remedy = format!(
                "put the pivot of `{}`, now {}, where the two meet; or overlap them more, or move it less",
                joint.name,
                super::point_text(joint.pivot)
            );
            let nearest = track.keys.iter().min_by_key(|key| key.time_ms.abs_diff(time as u32));
            let warning = warning(Lint::DetachedPart, message, remedy);
            (
                nearest.into_iter().fold(warning, |warning, key| warning.with_note(key.origin.span, "the nearest key")),
                &joint.origin,
            )
        }
        (Some(_), None) => return,
        (None, _) => {
            let message = format!(
                "`{name}`, from {} to {}, does not touch {holder} at rest",
                cell_text(bounds.min),
                cell_text(bounds.max())
            );
            (
                warning(
                    Lint::DetachedPart,
                    message,
                    "sculpt each part where it sits on the finished model, touching its parent",
                ),
                &rig.parts[part].origin,
            )
        }
    };
    let is_new = !linter.seen.contains(&(warning.code, origin.span));
    linter.report(warning, origin, is_new.then(|| (part, linter.model.grids()[part].clone())));
}
