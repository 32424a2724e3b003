//! `pop`: a clip ends far from where the one that follows it starts.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::{short, with_picture};
use crate::base::Order;
use crate::geometry::Bounds;
use crate::program::Model;
use crate::rig::{Animation, JointId, JointKind, PartId, Source};
use crate::voxel::Grid;

/// The least jump that shows, in voxels.
const LEAST_JUMP: f64 = 1.0;
/// The most joints that are weighed for the blame, and that are named.
const MOST_TRIED: usize = 64;
const MOST_NAMED: usize = 3;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let rig = linter.model.rig();
    let followed = rig.animations.iter().enumerate().filter_map(|(index, clip)| Some((index, rig.after(clip)?)));
    let followed = Vec::from_iter(followed);
    let bounds = Vec::from_iter(linter.model.grids().iter().filter(|_| !followed.is_empty()).map(Grid::bounds));
    followed.into_iter().for_each(|(index, next)| _ = check_clip(linter, &bounds, index, next));
    Some(())
}

fn check_clip(linter: &mut Linter, bounds: &[Option<Bounds>], index: usize, next: &Animation) -> Option<()> {
    let rig = linter.model.rig();
    let clip = &rig.animations[index];
    let end = rig.values_at(clip, clip.length_ms());
    let mut start = rig.values_at(next, 0.0);
    // A spring's swing is not the author's to match.
    for track in clip.tracks.iter().chain(&next.tracks).filter(|track| track.source == Source::Spring) {
        start[track.joint] = end[track.joint];
    }
    let last_pose = rig.pose(&end);
    let furthest = |values: &[f64]| {
        let pose = rig.pose(values);
        let jump = |(part, bounds): (PartId, &Option<Bounds>)| {
            let [from, to] = [last_pose[part], pose[part]];
            let bounds = bounds.filter(|_| !Model::is_hidden_by(&from) && !Model::is_hidden_by(&to))?;
            let moves = bounds.corners().map(|at| from.transform_point3(at).distance(to.transform_point3(at)));
            Some((moves.into_iter().fold(0.0, f64::max), part))
        };
        PartId::enumerate(bounds).filter_map(jump).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let unit = linter.stage().map_or(1.0, |stage| stage.unit);
    let (jump, part) = furthest(&start).filter(|(jump, _)| *jump > LEAST_JUMP * unit)?;
    let alone = |joint: JointId| {
        let mut values = end.clone();
        values[joint] = start[joint];
        (furthest(&values).map_or(0.0, |(jump, _)| jump), joint)
    };
    let mut changed =
        Vec::from_iter(rig.joint_ids().filter(|&joint| start[joint] != end[joint]).take(MOST_TRIED).map(alone));
    changed.order_by(|a, b| b.0.total_cmp(&a.0));
    let chief = changed.iter().take(MOST_NAMED).filter(|(own, _)| *own >= changed[0].0 / 4.0);
    let joints = Vec::from_iter(chief.map(|&(_, joint)| joint));
    let change = |&joint: &JointId| {
        let is_turn = rig.joints[joint].kind == JointKind::Rotation;
        let text =
            |value: f64| if is_turn { format!("{}deg", short(value.to_degrees())) } else { short(value).to_string() };
        format!("`{}` from {} to {}", rig.joints[joint].name, text(end[joint]), text(start[joint]))
    };
    let message = format!(
        "`{}` jumps {} voxels as `{}` ends and `{}` starts: {}",
        linter.part_name(part),
        short(jump),
        clip.name,
        next.name,
        Vec::from_iter(joints.iter().map(change)).join(", ")
    );
    let remedy = format!("end `{}` on the values that `{}` starts with", clip.name, next.name);
    let mut warning = warning(Lint::Pop, message, with_picture(&remedy, &clip.name, clip.length_ms()));
    for (track, joint) in rig.driven(clip).filter(|(track, _)| joints.contains(&track.joint)) {
        let last = track.keys.last()?.origin.span;
        if warning.notes.iter().all(|note| note.span != last) {
            warning = warning.with_note(last, format!("the last key of `{}`", joint.name));
        }
    }
    let about = About {
        joints,
        animation: Some(index),
        amount: jump,
        causes: Vec::new(),
        ..linter.about_part(Lint::Pop, part)
    };
    linter.report(warning, &clip.origin, about);
    Some(())
}
