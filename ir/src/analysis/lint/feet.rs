//! What the lints on feet share: going over each foot, and reporting one.

use super::Lint;
use super::clips::{Clip, key_moving};
use super::fault::Fault;
use super::film::Film;
use super::findings::{About, Cause};
use super::linter::{Linter, warning};
use super::stage::Stage;
use super::stances::Stance;
use super::wording::with_picture;
use crate::analysis::footfalls::{Foot, MeasuredGait};

/// Calls `check` with each foot of each forward walk.
pub(super) fn for_each_foot(linter: &mut Linter, check: fn(&mut Linter, &Clip, &MeasuredGait, &Foot)) {
    let Some(clips) = linter.clips().filter(|_| linter.has_voxels()) else { return };
    for clip in clips.all.iter().filter(|clip| clip.is_forward_walk()) {
        if let Some(gait) = &clip.gait {
            gait.feet.iter().for_each(|foot| check(linter, clip, gait, foot));
        }
    }
}

/// Reports what `find` finds in each stance of each clip.
pub(super) fn for_each_stance<'a>(
    linter: &mut Linter<'a>,
    find: fn(&Stage<'a>, &Film<'a>, &Clip, &Stance) -> Option<Fault<'a>>,
) -> Option<()> {
    let Some((stage, clips)) = linter.stage().zip(linter.clips()) else { return Some(()) };
    stage.judge(linter, |film| {
        let clip = clips.of_film(film);
        Some(clip.footwork.stances.iter().filter_map(|stance| find(&stage, film, clip, stance)).collect())
    })
}

/// Reports a fault of one foot of a walk. With `is_at_foot` it is blamed on the joint nearest the foot, and otherwise on
/// the hip.
pub(super) fn report_foot(
    linter: &mut Linter,
    (clip, foot): (&Clip, &Foot),
    lint: Lint,
    (time, is_at_foot): (f64, bool),
    [message, remedy]: [&str; 2],
) {
    let model = linter.model;
    let remedy = with_picture(remedy, &clip.animation.name, time);
    let mut warning = warning(lint, message, remedy);
    let key = key_moving(model.rig(), clip.animation, foot.part, time, is_at_foot);
    // Any joint of the leg may be the one to change.
    for part in model.rig().lineage(foot.part).take(4) {
        for (track, joint) in model.rig().driven(clip.animation).filter(|(_, joint)| joint.part == Some(part)) {
            let nearest =
                track.keys.iter().min_by_key(|key| key.time_ms.abs_diff(time as u32)).map_or(key, |key| &key.origin);
            if nearest.span != key.span
                && warning.notes.iter().all(|note| note.span != nearest.span)
                && warning.notes.len() < 4
            {
                warning = warning.with_note(nearest.span, format!("`{}` moves it too", joint.name));
            }
        }
    }
    let causes = vec![Cause::Parts, Cause::Clip];
    linter.report(warning, key, About { animation: Some(clip.index), causes, ..linter.about_part(lint, foot.part) });
}
