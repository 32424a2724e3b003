//! `detached-part`: a whole part touches nothing, at rest or at some time of a clip.

use crate::analysis::lint::contacts::{Contacts, largest_of};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::{cell_text, point_text};
use crate::analysis::lint::{Lint, pieces};
use crate::program::Model;
use crate::rig::Animation;

/// Evenly spaced times of each clip to look at, besides as many of its keys.
const MOMENTS: usize = 12;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let contacts = linter.contacts()?;
    let Contacts { pieces, clusters, .. } = &*contacts;
    for (index, piece) in contacts.loose().filter(|(_, piece)| contacts.is_detached[piece.part]) {
        let holding = holder(linter, piece.part).and_then(|holder| largest_of(pieces, holder));
        let is_carried = holding.is_some_and(|holding| clusters[holding] == clusters[index]);
        if !is_carried && largest_of(pieces, piece.part) == Some(index) {
            report(linter, piece.part, None);
        }
    }
    check_clips(linter, &contacts)?;
    Some(())
}

fn check_clips(linter: &mut Linter, contacts: &Contacts) -> Option<()> {
    let &Contacts { ref pieces, body, clusters: ref at_rest, mut allowance, .. } = contacts;
    let (rig, largest_of) = (linter.model.rig(), |part| largest_of(pieces, part));
    let attached: Vec<_> =
        (0..rig.parts.len()).filter_map(largest_of).filter(|&piece| at_rest[piece] == at_rest[body]).collect();
    for animation in rig.animations.iter().filter(|animation| !animation.tracks.is_empty() && attached.len() > 1) {
        for time in moments(animation) {
            let pose = rig.pose_at(animation, time);
            let clusters = pieces::clusters(pieces, &pose, &mut allowance)?;
            let is_joined = |a: usize, b: usize| clusters[a] == clusters[b];
            for &piece in attached.iter().filter(|&&piece| !is_joined(piece, body)) {
                let part = pieces[piece].part;
                let has_left =
                    holder(linter, part).and_then(largest_of).is_some_and(|holder| !is_joined(holder, piece));
                if has_left && !Model::is_hidden_by(&pose[part]) {
                    report(linter, part, Some((animation, time)));
                }
            }
        }
    }
    Some(())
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

fn report(linter: &mut Linter, part: usize, moment: Option<(&Animation, f64)>) {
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
                point_text(joint.pivot)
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
    let is_new = !linter.has_reported(Lint::DetachedPart, origin.span);
    linter.report(warning, origin, is_new.then(|| (part, linter.model.grids()[part].clone())));
}
