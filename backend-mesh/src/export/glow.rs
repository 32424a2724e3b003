//! The factor on a part's glow, through a clip.

use vxs_ir::{Animation, Budget, Diagnostic, JointKind, PartId, Rig};

use super::polyline::{Fitter, in_seconds};

/// The parts that have glow joints.
pub(super) fn parts(rig: &Rig) -> Vec<PartId> {
    let lit = rig.joints.iter().filter(|joint| joint.kind == JointKind::Glow).filter_map(|joint| joint.governs);
    std::collections::BTreeSet::from_iter(lit).into_iter().collect()
}

/// Seconds and factors, if the clip keys the part's glow.
pub(super) fn keys(
    rig: &Rig,
    animation: &Animation,
    part: PartId,
    budget: &mut Budget,
) -> Result<Option<Vec<(f32, f64)>>, Diagnostic> {
    let joints = rig
        .joint_ids()
        .filter(|&joint| rig.joints[joint].kind == JointKind::Glow && rig.joints[joint].governs == Some(part));
    let track = |joint| animation.tracks.iter().find(|track| track.joint == joint);
    let joints = Vec::from_iter(joints.map(|joint| (&rig.joints[joint], track(joint))));
    let end = animation.length_ms();
    let keyed = joints.iter().filter_map(|(_, track)| *track).flat_map(|track| &track.keys);
    let mut knots = Vec::from_iter(keyed.map(|key| f64::from(key.time_ms).min(end)));
    if knots.is_empty() {
        return Ok(None);
    }
    knots.extend([0.0, end]);
    knots.sort_by(f64::total_cmp);
    knots.dedup();
    let value_at = |time: f64| {
        let values = joints
            .iter()
            .map(|(joint, track)| joint.clamp(track.map_or(joint.rest, |track| animation.sample(track, time))));
        values.map(|value| value.max(0.0)).product()
    };
    let is_loop = animation.playback.looping && animation.period_ms > 0;
    Ok(Some(in_seconds(&Fitter { value_at: &value_at, tolerance: 0.01, is_loop, budget }.fit(&knots)?)))
}
