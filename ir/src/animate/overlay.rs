//! Building one animation from another, by adding that one's departure from rest to its own keys.

use std::f64::consts::TAU;

use glam::DVec3;

use super::borrow::BorrowedClip;
use super::keys::tidy;
use super::sampling::{Moments, Samples};
use super::tracks::Tracks;
use crate::base::{Budget, Diagnostic, Order, Origin, swap_sides};
use crate::rig::{Event, Flip, GaitFoot, JointId, JointKind, Keyframe, PartId, Travel};

const STEP_MS: f64 = 20.0;

/// One animation laid over another, as it is asked for.
#[derive(Clone, Debug)]
pub struct Overlay {
    /// The index of the animation that gets the keys.
    pub animation: usize,
    /// Where they come from. It is stretched to fill the animation.
    pub source: ClipSource,
    /// Whether to take its mirror image across x.
    pub is_mirrored: bool,
    /// How many times it plays.
    pub cycles: u32,
    /// The share of a cycle by which it starts late.
    pub phase: f64,
    /// How much of it to take.
    pub weight: f64,
    /// The indices of the only joints to key.
    pub joints: Option<Vec<JointId>>,
    /// The statement.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum ClipSource {
    Own(usize),
    /// A clip of a file.
    Borrowed(BorrowedClip),
}

impl Overlay {
    /// The index of the animation that it is built from, unless it is borrowed.
    pub(crate) fn own_source(&self) -> Option<usize> {
        if let ClipSource::Own(source) = self.source { Some(source) } else { None }
    }

    /// `images` has each joint's mirror image, with the sign that its values take there.
    pub(super) fn key(
        &self,
        source: &Tracks,
        tracks: &mut Tracks,
        images: &[(JointId, f64)],
        budget: &mut Budget,
    ) -> Result<(), Diagnostic> {
        if source.period() == 0 || tracks.period() == 0 {
            return Ok(());
        }
        // A borrowed clip has keys at both its ends, so they mean the same in a loop and outside one.
        let is_alike = source.loops() == tracks.loops() || self.own_source().is_none();
        let is_copy = self.cycles == 1 && self.phase.fract() == 0.0 && is_alike;
        for track in &source.animation.tracks {
            let from = track.joint;
            let (to, sign) = if self.is_mirrored { images[from] } else { (from, 1.0) };
            if self.joints.as_ref().is_none_or(|joints| joints.contains(&to)) {
                let joints = ([from, to], sign * self.weight);
                let copied =
                    (is_copy && tracks.keys(to).is_empty()).then(|| self.copied(source, tracks, joints)).flatten();
                let keys = copied.map_or_else(|| self.summed(source, tracks, joints, budget), Ok)?;
                budget.spend(4 * keys.len() as u64)?;
                tracks.source = track.source;
                tracks.set(to, keys);
            }
        }
        if self.joints.is_none() {
            budget.spend(
                u64::from(self.cycles) * 20 * (source.animation.events.len() + source.animation.flips.len()) as u64,
            )?;
            self.copy_cues(source, tracks);
        }
        Ok(())
    }

    /// The source's own keys at their new times, unless rounding those would change the curve.
    fn copied(
        &self,
        source: &Tracks,
        tracks: &Tracks,
        ([from, to], factor): ([JointId; 2], f64),
    ) -> Option<Vec<Keyframe>> {
        let stretch = f64::from(tracks.period()) / f64::from(source.period());
        let joints = &tracks.rig.joints;
        let key = |key: &Keyframe| {
            let time = f64::from(key.time_ms) * stretch;
            let [out_handle, in_handle] =
                [key.out_handle, key.in_handle].map(|handle| handle.map(|[dt, dv]| [dt * stretch, dv * factor + 0.0]));
            let value = joints[to].rest + (key.value - joints[from].rest) * factor;
            let value = if (value - tidy(value)).abs() < 1e-12 { tidy(value) } else { value };
            ((time - time.round()).abs() < 1e-6 && time <= f64::from(u32::MAX)).then(|| Keyframe {
                out_handle,
                in_handle,
                ..Keyframe::new(time.round() as u32, value, key.interp, self.origin.clone())
            })
        };
        source.keys(from).iter().map(key).collect()
    }

    fn summed(
        &self,
        source: &Tracks,
        tracks: &Tracks,
        ([from, to], factor): ([JointId; 2], f64),
        budget: &mut Budget,
    ) -> Result<Vec<Keyframe>, Diagnostic> {
        let joint = &tracks.rig.joints[from];
        let length = f64::from(source.period());
        let Moments { times, mut jumps } = source.moments(&[from], STEP_MS, Moments::default())?;
        budget.spend(10 * times.len() as u64 * u64::from(self.cycles))?;
        // A wheel goes on from where its last cycle ended. Anything else that does not close starts again with a jump.
        let change = source.value(from, length) - source.value(from, 0.0);
        let winding = if joint.kind == JointKind::Rotation { (change / TAU).round() * TAU } else { 0.0 };
        jumps.extend(((change - winding).abs() > 1e-4).then_some(0));
        let here = |time: u32| self.times_of(time, source, tracks);
        let wanted = Moments {
            times: times.iter().flat_map(|&time| here(time)).map(|time| time.round() as u32).collect(),
            jumps: jumps
                .iter()
                .flat_map(|&time| here(time))
                .map(|time| (time - 1e-6).ceil() as u32)
                .filter(|&time| time < tracks.period())
                .collect(),
        };
        let Moments { times, jumps } = tracks.moments(&[to], STEP_MS, wanted)?;
        let value = |&time: &u32| {
            let cycles =
                f64::from(time) / f64::from(tracks.period()) * f64::from(self.cycles) - self.phase.rem_euclid(1.0);
            let lap = (cycles + if time == tracks.period() { -1e-9 } else { 1e-9 }).floor();
            let departure =
                joint.clamp(source.value(from, ((cycles - lap + 1e-12) * length).clamp(0.0, length))) - joint.rest;
            tracks.value(to, time.into()) + (departure + lap * winding) * factor
        };
        let values: Vec<_> = times.iter().map(value).collect();
        let tolerance = if joint.kind == JointKind::Translation { 0.005 } else { 0.0005 };
        Ok(Samples { times: &times, values: &values, jumps: &jumps }.fit(
            &tracks.rig.joints[to],
            tolerance,
            &self.origin,
        ))
    }

    /// The times at which a time of the source comes round.
    fn times_of(&self, time_ms: u32, source: &Tracks, tracks: &Tracks) -> impl Iterator<Item = f64> + use<> {
        let share = f64::from(time_ms) / f64::from(source.period());
        let period = f64::from(tracks.period());
        let cycles = self.cycles;
        let share = if self.phase.fract() == 0.0 { share } else { (share + self.phase).rem_euclid(1.0) };
        (0..cycles).map(move |cycle| (f64::from(cycle) + share) / f64::from(cycles) * period)
    }

    fn copy_cues(&self, source: &Tracks, tracks: &mut Tracks) {
        let rig = tracks.rig;
        let from = &source.animation;
        let image =
            |part: PartId| rig.part(&swap_sides(&rig.parts[part].name)).filter(|_| self.is_mirrored).unwrap_or(part);
        let times = |time: u32| self.times_of(time, source, tracks).map(|time| time.round() as u32);
        let event = |event: &Event| {
            let part =
                event.part.as_ref().and_then(|name| rig.part(name)).map(|part| rig.parts[image(part)].name.clone());
            times(event.time_ms)
                .map(|time_ms| Event { time_ms, name: event.name.clone(), part: part.clone() })
                .collect::<Vec<_>>()
        };
        let events: Vec<_> = from.events.iter().flat_map(event).collect();
        let is_free = |flip: &&Flip| tracks.animation.flips.iter().all(|own| own.part != flip.part);
        let flips = from
            .flips
            .iter()
            .filter(is_free)
            .flat_map(|&flip| times(flip.time_ms).map(move |time_ms| Flip { time_ms, ..flip }));
        let flips = Vec::from_iter(flips);
        let pace = f64::from(self.cycles) * f64::from(source.period()) / f64::from(tracks.period());
        let animation = &mut tracks.animation;
        animation.events.extend(events);
        animation.events.sort();
        animation.events.dedup();
        animation.flips.extend(flips);
        animation.flips.order_by_key(|flip| (flip.time_ms, flip.part));
        // At any other weight the feet take another stride, at a speed that is not known.
        if self.weight == 1.0 {
            let side = if self.is_mirrored { -1.0 } else { 1.0 };
            let travel = from.travel.map(|travel| Travel {
                ground_speed: travel.ground_speed * pace,
                turn_rate: travel.turn_rate * pace * side + 0.0,
                direction: travel.direction * DVec3::new(side, 1.0, 1.0) + 0.0,
            });
            animation.travel = animation.travel.or(travel);
            animation.feet.extend(from.feet.iter().map(|foot| GaitFoot { part: image(foot.part), ..*foot }));
        }
    }
}
