//! Sets the ends of the joints' ranges that the script left out, wide enough for every key.

use std::f64::consts::PI;

use super::Builder;
use crate::rig::{Joint, JointId, JointKind, Rig};

impl Builder {
    /// Closes the range of each joint that `is_keyed` in full. Where `is_solved`, it also holds the curves between the
    /// keys, since the solver has counted on those.
    pub(super) fn close_ranges(
        &self,
        rig: &mut Rig,
        is_keyed: impl Fn(JointId) -> bool,
        is_solved: impl Fn(JointId) -> bool,
    ) {
        let neutral = |joint: &Joint| joint.kind.neutral();
        let mut needed: Vec<_> =
            rig.joints.iter().map(|joint| [joint.rest.min(neutral(joint)), joint.rest.max(neutral(joint))]).collect();
        let mut widen =
            |joint: JointId, value: f64| needed[joint] = [needed[joint][0].min(value), needed[joint][1].max(value)];
        for animation in &rig.animations {
            for track in &animation.tracks {
                let crests = is_solved(track.joint).then(|| animation.crests(track)).into_iter().flatten();
                track.keys.iter().map(|key| key.value).chain(crests).for_each(|value| widen(track.joint, value));
            }
        }
        for (name, crest) in &self.crests {
            self.joints.index_of(name).into_iter().for_each(|joint| widen(joint, *crest));
        }
        let joints = JointId::enumerate(rig.joints.iter_mut().zip(self.joints.values()).zip(needed));
        for (_, ((joint, draft), [low, high])) in joints.filter(|(index, _)| is_keyed(*index)) {
            let [low, high] = match joint.kind {
                JointKind::Rotation => [low.min(-PI), high.max(PI)],
                JointKind::Glow => [0.0, high],
                _ => [low, high],
            };
            joint.min = draft.min.unwrap_or(low.min(draft.max.unwrap_or(low)) + 0.0);
            joint.max = draft.max.unwrap_or(high.max(draft.min.unwrap_or(high)));
        }
    }
}
