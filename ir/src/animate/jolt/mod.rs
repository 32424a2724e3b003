//! Motion that is added to whatever keys a joint has: a flicker, the kick of an impulse, or riding a wave.

mod impulse;

use std::collections::BTreeMap;

use glam::DVec3;

pub use self::impulse::{Impulse, Timing};
use super::Place;
use super::life::{Swell, acts_in, whole_cycles};
use super::sampling::{Moments, Samples};
use super::tracks::Tracks;
use super::tree::Tree;
use super::wave::wobble;
use crate::base::{Budget, Diagnostic, Origin};
use crate::geometry::Seed;
use crate::rig::{Animation, JointId, JointKind, Rig, Source};

#[derive(Clone, Debug)]
pub struct Flicker {
    /// Each with how far it strays either way, and its own noise.
    pub joints: Vec<(JointId, f64, Seed)>,
    /// Changes in a second.
    pub rate: f64,
    pub animation: Option<usize>,
    pub origin: Origin,
}

/// A part that floats.
#[derive(Clone, Debug)]
pub(crate) struct Rider {
    pub(crate) swell: Swell,
    /// Along y, about x and about z.
    pub(crate) joints: [JointId; 3],
    /// The middle and the size of its box.
    pub(crate) extent: [DVec3; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Jolts {
    pub(crate) flickers: Vec<Flicker>,
    pub(crate) impulses: Vec<Impulse>,
    pub(crate) riders: Vec<Rider>,
}

/// What is added to one joint in one clip.
pub(super) struct Jolt<'a> {
    pub(super) joint: JointId,
    pub(super) offset: Box<dyn Fn(f64) -> f64 + 'a>,
    /// The time between samples that shows all its turns.
    pub(super) step_ms: f64,
    pub(super) origin: &'a Origin,
    /// Whether it acts in every animation.
    pub(super) is_general: bool,
}

impl Jolts {
    pub(crate) fn is_empty(&self) -> bool {
        self.flickers.is_empty() && self.impulses.is_empty() && self.riders.is_empty()
    }

    /// The joints that they may key.
    pub(super) fn joints(&self, tree: &Tree, outlines: &super::spring::Outlines) -> Vec<JointId> {
        let flickering = self.flickers.iter().flat_map(|flicker| flicker.joints.iter().map(|own| own.0));
        let kicked = self.impulses.iter().flat_map(|impulse| impulse.joints(tree, outlines));
        flickering.chain(kicked).chain(self.riders.iter().flat_map(|rider| rider.joints)).collect()
    }

    /// Those of flickers and waves.
    pub(super) fn steady(&self, index: usize, period_ms: u32) -> Vec<Jolt<'_>> {
        let mut jolts = Vec::new();
        for Flicker { joints, rate, animation, origin } in
            self.flickers.iter().filter(|own| acts_in(own.animation, index))
        {
            let knots = whole_cycles(*rate, period_ms).max(2.0);
            jolts.extend(joints.iter().map(|&(joint, size, seed)| Jolt {
                joint,
                offset: Box::new(move |time| size * wobble(seed, knots, time / f64::from(period_ms))),
                step_ms: f64::from(period_ms) / knots / 6.0,
                origin,
                is_general: animation.is_none(),
            }));
        }
        let riders = self.riders.iter().filter(|rider| acts_in(rider.swell.animation, index));
        jolts.extend(riders.flat_map(|rider| rider.jolts(period_ms)));
        jolts
    }
}

impl Rider {
    /// A raft lies on the surface. A hull that spans several waves would hardly move, so it is given some of their motion.
    fn jolts(&self, period_ms: u32) -> [Jolt<'_>; 3] {
        let swell = &self.swell;
        let [middle, size] = self.extent;
        let angle = move |time: f64| swell.angle(swell.phase(middle), time, period_ms);
        let heave = 0.6 + 0.4 / (1.0 + size.dot(swell.direction.abs()) / swell.length).powi(2);
        let slope =
            |length: f64| swell.height / 2.0 * (std::f64::consts::TAU / swell.length).min(2.0 / length.max(1.0));
        // It rocks a little across the waves too, a moment later.
        let rocking = move |length: f64, facing: f64, time: f64| {
            let across = 0.5 * (1.0 - facing.abs()) * libm::sin(angle(time) + 1.0);
            -libm::atan(slope(length) * (facing * libm::sin(angle(time)) + across))
        };
        let offsets: [Box<dyn Fn(f64) -> f64>; 3] = [
            Box::new(move |time| heave * swell.rise(angle(time))),
            Box::new(move |time| rocking(size.z, swell.direction.z, time)),
            Box::new(move |time| rocking(size.x, swell.direction.x, time)),
        ];
        let mut joints = self.joints.into_iter();
        offsets.map(|offset| Jolt {
            joint: joints.next().unwrap_or_default(),
            offset,
            step_ms: 1000.0 * swell.length / swell.speed / 32.0,
            origin: &swell.origin,
            is_general: swell.animation.is_none(),
        })
    }
}

pub(super) fn add(jolts: &[Jolt], tracks: &mut Tracks, budget: &mut Budget) -> Result<(), Diagnostic> {
    let mut by_joint = BTreeMap::<_, Vec<_>>::new();
    jolts.iter().for_each(|jolt| by_joint.entry(jolt.joint).or_default().push(jolt));
    let source = std::mem::replace(&mut tracks.source, Source::Spring);
    for (index, jolts) in by_joint {
        let joint = &tracks.rig.joints[index];
        let origin = jolts[0].origin;
        // `moments` spreads a fixed number over a long clip, which a quick jolt would slip through.
        let step = jolts.iter().map(|jolt| jolt.step_ms).fold(20.0, f64::min).max(2.0);
        let count = (f64::from(tracks.period()) / step).ceil() as u64;
        budget.bill(origin.clone());
        budget.spend(10 * count * jolts.len() as u64)?;
        let wanted =
            Moments { times: (0..=count).map(|nth| (nth as f64 * step) as u32).collect(), ..Moments::default() };
        let Moments { times, jumps } =
            tracks.moments(&[index], 50.0, wanted).map_err(|error| error.from_origin(origin))?;
        let offset = |time: f64| jolts.iter().map(|jolt| (jolt.offset)(time)).sum::<f64>();
        let value = |&time: &u32| joint.clamp(joint.clamp(tracks.value(index, time.into())) + offset(time.into()));
        let floor = if joint.kind.is_factor() { 0.0 } else { f64::NEG_INFINITY };
        let values = Vec::from_iter(times.iter().map(value).map(|value| value.max(floor)));
        let tolerance = if joint.kind == JointKind::Rotation { 0.0005 } else { 0.005 };
        let keys = Samples { times: &times, values: &values, jumps: &jumps }.fit(joint, tolerance, origin);
        tracks.set_unless_resting(index, keys);
    }
    tracks.source = source;
    Ok(())
}

/// The times of the events with a name. Where some of them concern the place's own limb, as footfalls do, only those count.
pub(crate) fn event_times(rig: &Rig, animation: &Animation, name: &str, place: &Place) -> Vec<u32> {
    let events = || animation.events.iter().filter(|event| event.name == name);
    let concerns = |event: &&crate::rig::Event| {
        let parts = event.part.as_ref().and_then(|part| rig.part(part)).zip(place.part);
        parts.is_some_and(|(a, b)| rig.lineage(a).any(|part| part == b) || rig.lineage(b).any(|part| part == a))
    };
    let is_particular = events().any(|event| concerns(&event));
    let events = events().filter(|event| !is_particular || event.part.is_none() || concerns(event));
    let mut times = Vec::from_iter(events.map(|event| event.time_ms).filter(|&time| time <= animation.period_ms));
    times.dedup();
    times
}
