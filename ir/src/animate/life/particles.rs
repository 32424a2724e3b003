//! Particles. Each flight is known in closed form. A few parts take turns to fly them, one colour each.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};

use super::workshop::{Workshop, grid_of};
use super::{Air, Wind, acts_in, passing_ground};
use crate::animate::Place;
use crate::base::{Diagnostic, Order, Origin};
use crate::geometry::{Bounds, Seed, Transform, point};
use crate::rig::{Animation, Item, JointId, JointKind, MarkerKind, Piece, PieceKind, Rig, Role};
use crate::voxel::MaterialId;

/// The share of the wind's speed that a particle comes to, and how quickly it does, in a second.
const DRIFT: [f64; 2] = [0.3, 2.0];
/// How far a straight line between two keys may be from the flight, in voxels.
const STRAY: f64 = 0.08;

#[derive(Clone, Debug)]
pub struct Emitter {
    pub name: String,
    pub place: Place,
    /// In the model, at rest. By default it is the place's facing.
    pub direction: Option<DVec3>,
    /// Those of a stream that are alive at once, or those of one burst.
    pub count: u32,
    pub life_ms: u32,
    pub speed: f64,
    /// The widest angle from the direction.
    pub spread: f64,
    /// How far from the place they start.
    pub radius: f64,
    /// At even steps of a life.
    pub sizes: Vec<f64>,
    /// For even shares of a life.
    pub colors: Vec<MaterialId>,
    /// As a share of the Earth's.
    pub gravity: f64,
    /// How quickly they slow down, in a second.
    pub drag: f64,
    /// How much speeds, sizes and lives differ, as a share.
    pub variety: f64,
    pub seed: Seed,
    pub event: Option<String>,
    pub animation: Option<usize>,
    pub origin: Origin,
}

/// One particle.
struct Flight {
    born_ms: i64,
    life_ms: i64,
    start: DVec3,
    velocity: DVec3,
    fall: DVec3,
    wind: DVec3,
    ground: DVec3,
    size: f64,
}

/// A stretch of a flight in one colour: times of the clip, each with a place and a size.
type Stint = Vec<(u32, DVec3, f64)>;

impl Emitter {
    pub(crate) fn emits_in(&self, index: usize, animation: &Animation) -> bool {
        let has_event = |name: &String| animation.events.iter().any(|event| event.name == *name);
        acts_in(self.animation, index) && self.event.as_ref().is_none_or(has_event)
    }

    /// How many are born in a clip.
    pub(crate) fn flight_count(&self, rig: &Rig, animation: &Animation) -> u64 {
        let count = u64::from(self.count);
        match &self.event {
            Some(event) => count * crate::animate::jolt::event_times(rig, animation, event, &self.place).len() as u64,
            None => (count as f64 * f64::from(animation.period_ms) / f64::from(self.life_ms)).round().max(1.0) as u64,
        }
    }

    pub(super) fn mark(&self, workshop: &mut Workshop) {
        let Place { part, position, facing, .. } = self.place;
        let rest = part.map_or(DAffine3::IDENTITY, |part| workshop.rig.rest_pose()[part]);
        let facing = self.direction.map_or(facing, |way| rest.inverse().transform_vector3(way).normalize());
        let part = part.unwrap_or_else(|| workshop.add_part(&self.name, Default::default(), &self.origin));
        workshop.rig.items.push(Item {
            name: self.name.clone(),
            part,
            shown_with: None,
            frame: DAffine3::from_mat3_translation(Transform::facing(facing), position),
            size: DVec3::ZERO,
            role: Role::Marker { kind: MarkerKind::Emitter, detail: Some(self.name.clone()) },
            origin: self.origin.clone(),
        });
    }

    pub(super) fn make(&self, winds: &[Wind], workshop: &mut Workshop) -> Result<(), Diagnostic> {
        let clips = workshop.clips.iter().filter(|&&clip| self.emits_in(clip, &workshop.rig.animations[clip]));
        let flown = Vec::from_iter(clips.map(|&clip| (clip, self.flights(clip, winds, workshop))));
        if flown.is_empty() {
            return Ok(());
        }
        let home = self.place.at_rest(&workshop.rig);
        let group = workshop.add_part(&self.name, Default::default(), &self.origin);
        let piece = Piece { of: group, kind: PieceKind::Particle };
        workshop.rig.parts[group].piece = Some(piece);
        // A large particle is a puff, since a cube of that size would look like a crate.
        let half = if self.sizes.iter().any(|&size| size > 2.5) { 2 } else { 1 };
        let cells =
            || Bounds::new([-half; 3], [2 * half; 3]).cells().filter(|&cell| (point(cell) + 0.5).length() < 2.3);
        for (stage, &color) in self.colors.iter().enumerate() {
            let grid = grid_of(cells().map(|cell| (cell, color)))?;
            let mut slots = Vec::<([JointId; 3], JointId)>::new();
            for (clip, flights) in &flown {
                let animation = &workshop.rig.animations[*clip];
                let period = animation.period_ms;
                let turns = taking_turns(flights.iter().flat_map(|flight| self.stints(flight, stage, animation)));
                for (nth, stints) in turns.into_iter().enumerate() {
                    if nth == slots.len() {
                        let word = (workshop.grids.len() - group.index()).to_string();
                        let part = workshop.add_piece(piece, &word, grid.clone(), DVec3::ZERO, &self.origin);
                        slots.push((
                            workshop.add_slides(part, home),
                            workshop.add_joint(part, JointKind::Scale, None, 0.0),
                        ));
                    }
                    let keys = with_pauses(stints, period, home);
                    let (slides, scale) = slots[nth];
                    (0..3).for_each(|i| workshop.key(*clip, slides[i], keys.iter().map(|key| (key.0, key.1[i]))));
                    workshop.key(*clip, scale, keys.iter().map(|key| (key.0, key.2 / (2 * half) as f64)));
                }
            }
        }
        Ok(())
    }

    fn flights(&self, clip: usize, winds: &[Wind], workshop: &Workshop) -> Vec<Flight> {
        let rig = &workshop.rig;
        let animation = &rig.animations[clip];
        let count = self.flight_count(rig, animation) as i64;
        let births: Vec<i64> = match &self.event {
            Some(event) => {
                let times = crate::animate::jolt::event_times(rig, animation, event, &self.place);
                times.into_iter().flat_map(|time| vec![time.into(); self.count as usize]).collect()
            }
            // A stream is already flowing when a clip begins. In a loop, the last ones run on over the start.
            None => {
                let first = if animation.playback.looping { 0 } else { -i64::from(self.count) };
                (first..count).map(|nth| nth * i64::from(animation.period_ms) / count).collect()
            }
        };
        let bearer = self.place.part.map(|part| workshop.bearer(part, self.place.position));
        let carrier = workshop.carrier(clip, bearer);
        let rest = self.place.part.map_or(DAffine3::IDENTITY, |part| rig.rest_pose()[part]);
        let facing = self.direction.map_or(self.place.facing, |way| rest.inverse().transform_vector3(way));
        let air = Air::of(winds, clip, animation);
        let flight = |(nth, born_ms): (usize, i64)| {
            let random = |salt: u64| self.seed.with(nth as u64).with(salt).fraction();
            let varied = |salt: u64| 1.0 + self.variety * (2.0 * random(salt) - 1.0);
            let time = born_ms.max(0) as f64;
            let matrix = carrier.at(time);
            let frame = Transform::facing(matrix.transform_vector3(facing).normalize_or(DVec3::Y));
            // Steps of the golden angle keep even a few of them apart.
            let around = frame * DMat3::from_rotation_z(TAU * (0.381_966 * nth as f64 + 0.2 * random(0)));
            let cosine = 1.0 - random(1) * (1.0 - libm::cos(self.spread));
            // A burst is over when its clip is, or it would hang in the air for ever.
            let is_cut_short = self.event.is_some() && !animation.playback.looping;
            let most_ms = if is_cut_short { f64::from(animation.period_ms) - time } else { f64::INFINITY };
            Flight {
                born_ms,
                life_ms: (f64::from(self.life_ms) * varied(2)).min(most_ms).round().max(1.0) as i64,
                start: matrix.transform_point3(self.place.position) + around.x_axis * self.radius * random(3).sqrt(),
                velocity: around * DVec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine) * self.speed * varied(4),
                fall: DVec3::NEG_Y * self.gravity * workshop.gravity(),
                wind: air.at(time) * DRIFT[0] * Air::STRONG * workshop.metre,
                ground: passing_ground(animation),
                size: varied(5),
            }
        };
        births.into_iter().enumerate().map(flight).collect()
    }

    /// Where a particle is at an age, and its size.
    fn state(&self, flight: &Flight, age_ms: i64) -> (DVec3, f64) {
        let age = age_ms as f64 / 1000.0;
        let coasted = |drag: f64| if drag > 1e-6 { (1.0 - libm::exp(-drag * age)) / drag } else { age };
        let fallen = if self.drag > 1e-6 { (age - coasted(self.drag)) / self.drag } else { age * age / 2.0 };
        let carried = flight.wind * (age - coasted(DRIFT[1])) + flight.ground * age;
        let step = age_ms as f64 / flight.life_ms as f64 * (self.sizes.len() - 1) as f64;
        let [from, to] = [step.floor(), step.ceil()].map(|step| self.sizes[(step as usize).min(self.sizes.len() - 1)]);
        let place = flight.start + flight.velocity * coasted(self.drag) + flight.fall * fallen + carried;
        (place, flight.size * (from + (to - from) * step.fract()))
    }

    /// What one colour's parts fly of a flight. Each item is for one part: a stint, or two that meet at a loop's seam.
    fn stints(&self, flight: &Flight, stage: usize, animation: &Animation) -> Vec<Vec<Stint>> {
        let period = i64::from(animation.period_ms);
        let [first, end] =
            [stage, stage + 1].map(|nth| flight.born_ms + flight.life_ms * nth as i64 / self.colors.len() as i64);
        let stint = |from: i64, to: i64, lap: i64| {
            let sizes = (1..self.sizes.len()).map(|nth| flight.life_ms * nth as i64 / (self.sizes.len() as i64 - 1));
            let mut ages = Vec::from_iter(sizes.filter(|age| (from + 1..to).contains(&(flight.born_ms + age))));
            ages.extend([from, to].map(|time| time - flight.born_ms));
            ages.order_by_key(|age| std::cmp::Reverse(*age));
            ages.dedup();
            let mut done = Vec::<i64>::new();
            while let Some(next) = ages.pop() {
                let place = |age: i64| self.state(flight, age).0;
                let strays = |last: &&i64| {
                    next - **last > 16
                        && place(**last).midpoint(place(next)).distance(place(last.midpoint(next))) > STRAY
                };
                match done.last().filter(strays) {
                    Some(last) => ages.extend([next, last.midpoint(next)]),
                    None => done.push(next),
                }
            }
            let key = |age: i64| {
                let (place, size) = self.state(flight, age);
                ((flight.born_ms + age - lap) as u32, place, size)
            };
            Stint::from_iter(done.into_iter().map(key))
        };
        if !animation.playback.looping {
            let [from, to] = [first.max(0), (end - 1).min(period)];
            return Vec::from_iter((from <= to).then(|| vec![stint(from, to, 0)]));
        }
        // No part can be in two places, so a stint that is as long as the loop is shared out.
        let longest = (period * 3 / 4).max(1);
        let across_seam = |from: i64| {
            let to = (from + longest).min(end) - 1;
            let lap = from - from.rem_euclid(period);
            match (from == lap, to >= lap + period) {
                (true, _) => vec![stint(from, to, lap), stint(from, from, lap - period)],
                (_, true) => vec![stint(from, lap + period, lap), stint(lap + period, to, lap + period)],
                _ => vec![stint(from, to, lap)],
            }
        };
        (first..end).step_by(longest as usize).map(across_seam).collect()
    }
}

/// Shares stints out among as few parts as will do. A part is out of sight for a moment between two.
fn taking_turns(items: impl Iterator<Item = Vec<Stint>>) -> Vec<Vec<Stint>> {
    const REST_MS: u32 = 4;
    let span = |stint: &Stint| [stint[0].0, stint[stint.len() - 1].0];
    let mut items = Vec::from_iter(items);
    items.order_by_key(|item| (std::cmp::Reverse(item.len()), item[0][0].0));
    let mut turns = Vec::<Vec<Stint>>::new();
    // Each part is free from one time until another: the end, or the start of the stint that it has across the seam.
    let mut busy = BTreeSet::<(u32, u32, usize)>::new();
    let mut free = BTreeSet::<(u32, usize)>::new();
    for item in items {
        let mut spans = Vec::from_iter(item.iter().map(span));
        spans.sort_unstable();
        let [start, end] = spans[0];
        while let Some(&(from, until, turn)) = busy.first().filter(|first| spans.len() == 1 && first.0 <= start) {
            busy.remove(&(from, until, turn));
            free.insert((until, turn));
        }
        let found = free.range((end + REST_MS, 0)..).next().copied();
        let (until, turn) = found.unwrap_or((spans.get(1).map_or(u32::MAX, |later| later[0]), turns.len()));
        free.remove(&(until, turn));
        busy.insert((end + REST_MS, until, turn));
        turns.resize_with(turns.len().max(turn + 1), Vec::new);
        turns[turn].extend(item);
    }
    turns
}

/// The keys of a part that flies some stints, and has no size between them.
fn with_pauses(mut stints: Vec<Stint>, period_ms: u32, home: DVec3) -> Stint {
    stints.order_by_key(|stint| stint[0].0);
    let mut keys = Stint::new();
    for stint in stints {
        let [first, last] = [stint[0], stint[stint.len() - 1]];
        keys.extend(first.0.checked_sub(1).map(|time| (time, first.1, 0.0)));
        keys.extend(stint);
        keys.extend((last.0 < period_ms).then_some((last.0 + 1, last.1, 0.0)));
    }
    // A hidden part ends where it starts, so that even its track closes.
    let [first, last] = [keys[0], keys[keys.len() - 1]];
    let meeting = [first, last].into_iter().find(|key| key.0 == 0 || key.0 == period_ms).map_or(home, |key| key.1);
    keys.splice(..0, (first.0 > 0).then_some((0, meeting, 0.0)));
    keys.extend((last.0 < period_ms).then_some((period_ms, meeting, 0.0)));
    keys
}
