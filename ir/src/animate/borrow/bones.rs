//! A borrowed clip's skeleton at each moment, in our space and the file's units.

use glam::{DMat3, DQuat, DVec3};

use super::BorrowedClip;
use crate::animate::constraint::smooth;
use crate::animate::skeleton::rotation_in;

/// Where the bones are and how they are turned.
pub(super) struct Bones {
    pub(super) places: Vec<DVec3>,
    pub(super) turns: Vec<DMat3>,
}

impl Bones {
    /// At a time of the clip, or else at rest. `view` takes the file's space to ours.
    pub(super) fn of(borrowed: &BorrowedClip, view: &DMat3, time_ms: Option<f64>) -> Self {
        let channels = &borrowed.skeleton.clips[borrowed.clip].channels;
        let pose = time_ms.map_or_else(|| borrowed.skeleton.rest_pose(), |time| borrowed.skeleton.pose(channels, time));
        let turns =
            pose.iter().map(|bone| *view * rotation_in(&bone.matrix3).unwrap_or(DMat3::IDENTITY) * view.transpose());
        let places = pose
            .iter()
            .map(|bone| Some(*view * bone.translation).filter(|place| place.length() < 1e12).unwrap_or_default());
        Self { turns: turns.collect(), places: places.collect() }
    }

    /// Eases a loop's last moments onto its first. Many lack their last frame, and closing the joints' curves afterwards
    /// would take the feet off the ground.
    pub(super) fn close(moments: &mut [Self], times: &[u32]) {
        const SHARE: f64 = 0.25;
        let ([first, .., last], Some(&period)) = (&*moments, times.last()) else { return };
        let slides: Vec<_> = first.places.iter().zip(&last.places).map(|(first, last)| *first - *last).collect();
        let turns: Vec<_> = first
            .turns
            .iter()
            .zip(&last.turns)
            .map(|(first, last)| DQuat::from_mat3(&(*first * last.transpose())))
            .collect();
        for (bones, &time) in moments.iter_mut().zip(times) {
            let share = smooth((f64::from(time) / f64::from(period) - 1.0) / SHARE + 1.0);
            bones.places.iter_mut().zip(&slides).for_each(|(place, slide)| *place += *slide * share);
            for (turn, gap) in bones.turns.iter_mut().zip(&turns).filter(|_| share > 0.0) {
                *turn = DMat3::from_quat(DQuat::IDENTITY.slerp(*gap, share)) * *turn;
            }
        }
    }
}
