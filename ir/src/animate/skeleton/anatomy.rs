//! How a skeleton's limbs hang in the body.
//!
//! A rig that was animated with inverse kinematics often hangs its feet from its root, and its legs beside its hips.
//! Every bone is keyed where it belongs, so its clips play rightly. But they mean nothing to another rig until we know
//! which foot ends which leg.

use glam::DVec3;

use super::Skeleton;
use crate::base::Order;
use crate::rig::humanoid::{self, Member, Role, SIDES, Side};

impl Skeleton {
    /// A scene with more nodes than this is no single body.
    pub(crate) const MOST_BODY_BONES: usize = 2000;

    /// Each bone's name and carrier. A mesh that no clip moves has no name here, so that it takes no bone's role.
    pub(crate) fn members(&self) -> Vec<Member<'_>> {
        let mut is_keyed = vec![false; self.bones.len()];
        self.clips.iter().flat_map(|clip| &clip.channels).for_each(|channel| is_keyed[channel.bone] = true);
        for (index, bone) in self.bones.iter().enumerate() {
            is_keyed[index] |= bone.parent.is_some_and(|parent| is_keyed[parent]);
        }
        let names = self
            .bones
            .iter()
            .zip(is_keyed)
            .map(|(bone, is_keyed)| if bone.is_mesh && !is_keyed { "" } else { &bone.name });
        names.zip(self.carriers.iter().copied()).collect()
    }

    pub(super) fn join_limbs(&mut self) {
        if self.bones.len() > Self::MOST_BODY_BONES {
            return;
        }
        let sides: Vec<_> = self.members().iter().map(|(name, _)| humanoid::words(name).1).collect();
        let rest: Vec<_> = self.rest_pose().iter().map(|matrix| matrix.translation).collect();
        let mut feet: Vec<_> =
            (0..self.bones.len()).filter_map(|foot| Some((foot, self.shin_of(foot, &sides, &rest)?))).collect();
        // A leg takes only the nearest, since other controls lie about its foot too.
        feet.order_by(|a, b| rest[a.0].distance(rest[a.1]).total_cmp(&rest[b.0].distance(rest[b.1])));
        let mut shod = Vec::new();
        for (foot, shin) in feet {
            if !shod.contains(&shin)
                && self.lineage(shin).all(|above| above != foot)
                && self.keep_together([foot, shin], &rest)
            {
                // A marker at the end of the shin is where the foot is.
                let is_marker = self.carriers[shin]
                    .filter(|&knee| rest[foot].distance(rest[shin]) < 0.2 * rest[knee].distance(rest[shin]));
                self.carriers[foot] = is_marker.or(Some(shin));
                shod.push(shin);
            }
        }
        let roles = humanoid::roles(&self.members());
        let Some(&hips) = roles.get(&(Role::Hips, Side::Middle)) else { return };
        for (side, &thigh) in SIDES.iter().filter_map(|&side| Some((side, roles.get(&(Role::UpperLeg, side))?))) {
            let top = self.lineage(thigh).take_while(|&above| sides[above] == side).last().unwrap_or(thigh);
            if self.lineage(top).all(|above| above != hips) && self.lineage(hips).all(|above| above != top) {
                self.carriers[top] = Some(hips);
            }
        }
    }

    /// If a bone hangs from no limb, the lowest bone of the footless leg that it lies at the end of.
    fn shin_of(&self, foot: usize, sides: &[Side], rest: &[DVec3]) -> Option<usize> {
        let side = sides[foot];
        let is_in_limb = |bone: usize| self.bones[bone].parent.filter(|&parent| sides[parent] == side);
        if side == Side::Middle || is_in_limb(foot).is_some() {
            return None;
        }
        let knees = (0..self.bones.len())
            .filter(|&bone| sides[bone] == side)
            .filter_map(|bone| Some((bone, is_in_limb(bone)?)));
        let falling = knees.filter(|&(bone, knee)| rest[knee].y - rest[bone].y > 0.3 * rest[knee].distance(rest[bone]));
        let others = falling.filter(|&(bone, _)| self.lineage(bone).all(|above| above != foot));
        let (shin, knee) =
            others.min_by(|a, b| rest[a.0].distance(rest[foot]).total_cmp(&rest[b.0].distance(rest[foot])))?;
        let length = rest[knee].distance(rest[shin]);
        let floor = rest.iter().map(|place| place.y).fold(f64::INFINITY, f64::min);
        let is_below = rest[foot].y < rest[shin].y + 0.2 * length && rest[foot].y - floor < length;
        let has_foot = || {
            let below = (0..self.bones.len()).filter(|&bone| self.bones[bone].parent == Some(shin));
            self.lineage(shin).chain(below).any(|bone| humanoid::is_foot(&self.bones[bone].name))
        };
        (is_below && rest[foot].distance(rest[shin]) < 1.6 * length && !has_foot()).then_some(shin)
    }

    /// Whether a foot keeps its distance from a shin through most of the clips, as no pole or marker on the floor does.
    fn keep_together(&self, [foot, shin]: [usize; 2], rest: &[DVec3]) -> bool {
        const MOST_CLIPS: usize = 16;
        const SHARES: [f64; 3] = [0.15, 0.4, 0.7];
        let slack = 0.3 * self.bones[shin].parent.map_or(0.0, |knee| rest[knee].distance(rest[shin]));
        let moments = self.clips.iter().take(MOST_CLIPS).flat_map(|clip| SHARES.map(|share| (clip, share)));
        let strays = moments.clone().filter(|(clip, share)| {
            let pose = self.pose(&clip.channels, share * f64::from(clip.period_ms()));
            (pose[foot].translation.distance(pose[shin].translation) - rest[foot].distance(rest[shin])).abs() > slack
        });
        2 * strays.count() <= moments.count()
    }
}
