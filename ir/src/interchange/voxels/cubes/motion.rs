//! A scene's keys: reading their values, playing them as Blockbench does, and sampling them for a skeleton.

use glam::{DQuat, DVec2, DVec3, DVec4};
use serde_json::Value;

use super::easing::Easing;
use super::json::{self, Node};
use super::molang::Formula;
use super::scene::{Channel, Clip, Curve, HALF_TURN, Key, Scene, Track, Turn, UNITS_PER_METRE};
use crate::animate::{self, BoneClip, Property, Skeleton};
use crate::base::{Diagnostic, limits};
use crate::interchange::voxels::clips::check_clip_length;
use crate::interchange::voxels::draft::claim;
use crate::rig::Event;

const STEP_MS: usize = 10;
const MOST_STEPS: u64 = 100_000_000;

/// Reads values, and remembers the Molang that it cannot follow.
#[derive(Default)]
pub(super) struct Values {
    lost: indexmap::IndexSet<String>,
}

impl Values {
    pub(super) fn formula(&mut self, value: &Value, channel: Channel) -> Formula {
        let text = value.as_str().unwrap_or_default().trim();
        let own = json::number(value).map(Formula::Number).or_else(|| Formula::parse(text));
        own.unwrap_or_else(|| {
            self.lose(text);
            Formula::Number(channel.neutral())
        })
    }

    pub(super) fn lose(&mut self, molang: &str) {
        self.lost.extend(
            (!molang.trim().is_empty())
                .then(|| format!("`{}`", String::from_iter(molang.trim().escape_debug().take(60)))),
        );
    }

    /// Those that set a clip's pace and strength.
    pub(super) fn lose_controls(&mut self, clip: Node) {
        ["anim_time_update", "blend_weight"].iter().for_each(|key| self.lose(clip.text(key)));
    }

    pub(super) fn tell(self, scene: &mut Scene) {
        if !self.lost.is_empty() {
            let lost = limits::listed(&self.lost);
            scene.draft.warn(&format!("Molang that depends on more than time is lost, and moves nothing: {lost}"));
        }
    }
}

pub(super) fn easing_of(key: Node) -> Option<Easing> {
    Easing::named(key.text("easing"), json::number(&key.value["easingArgs"][0]))
}

/// The event for a sound, a particle or a script.
pub(super) fn event(seconds: f64, text: &str) -> Option<Event> {
    let text = text.trim().trim_end_matches(';');
    let name = text.strip_prefix("variable.event = ").map_or(text, |quoted| quoted.trim_matches('\''));
    let time_ms = (seconds * 1000.0).round() as u32;
    (!name.is_empty()).then(|| Event { time_ms, name: claim(name, &mut Default::default()), part: None })
}

/// In our axes, and in metres.
pub(super) fn skeleton(scene: &Scene) -> Result<Skeleton, Diagnostic> {
    let value = |bone: usize, channel: Channel, moved: DVec3| {
        let own = &scene.bones[bone];
        let from = own.parent.map_or(DVec3::ZERO, |parent| scene.bones[parent].turn.pivot);
        match channel {
            Channel::Position => ((own.turn.pivot - from + moved) * HALF_TURN / UNITS_PER_METRE).extend(0.0),
            Channel::Rotation => DVec4::from(DQuat::from_mat3(&Turn::rotation((own.turn.degrees + moved) * HALF_TURN))),
            Channel::Scale => moved.abs().extend(0.0),
        }
    };
    let mut bones = Vec::from_iter(scene.bones.iter().enumerate().map(|(index, bone)| {
        animate::Bone {
            name: bone.name.clone(),
            parent: bone.parent,
            rest: [Channel::Position, Channel::Rotation, Channel::Scale]
                .map(|own| value(index, own, DVec3::splat(own.neutral()))),
            is_mesh: false,
        }
    }));
    bones.extend(tips(scene));
    let mut steps = 0;
    let mut spend = |track: &Track, moments: u64| {
        let costliest = track.keys.iter().flat_map(|key| key.values.as_flattened()).map(Formula::cost).max();
        steps += moments * (12 + costliest.unwrap_or(0));
        if steps > MOST_STEPS {
            Err(limits::exceeded("its clips are too long", format!("{} steps", limits::grouped(MOST_STEPS))))
        } else {
            Ok(())
        }
    };
    let mut clips = Vec::new();
    for clip in &scene.clips {
        let keyed = clip.tracks.iter().flat_map(|track| &track.keys).map(|key| key.seconds).fold(0.0, f64::max);
        let seconds = match [clip.seconds, keyed].into_iter().find(|&seconds| seconds > 0.0) {
            Some(seconds) => seconds,
            None => clip.cycle(&mut spend)?,
        };
        check_clip_length(&clip.name, seconds)?;
        let period = (seconds * 1000.0).round() as u32;
        // This gives the clip its length, though nothing may move.
        let still = animate::Channel::holding(0, Property::Scale, bones[0].rest[2]);
        let mut channels = vec![animate::Channel { times_ms: vec![period.into()], ..still }];
        for track in &clip.tracks {
            let times = track.moments(period);
            spend(track, times.len() as u64)?;
            let moved = |&time: &u32| {
                track.at(f64::from(time) / 1000.0, clip.loops).clamp(DVec3::splat(-1e6), DVec3::splat(1e6))
            };
            channels.push(animate::Channel {
                bone: track.bone,
                property: [Property::Translation, Property::Rotation, Property::Scale][track.channel as usize],
                curve: animate::Curve::Linear,
                values: times.iter().map(|time| value(track.bone, track.channel, moved(time))).collect(),
                times_ms: times.into_iter().map(f64::from).collect(),
            });
        }
        clips.push(BoneClip { name: clip.name.clone(), channels, loops: Some(clip.loops) });
    }
    Ok(Skeleton::new(bones, clips))
}

/// A bone at the far end of each limb's cubes, since a borrower measures a limb by its bones.
fn tips(scene: &Scene) -> impl Iterator<Item = animate::Bone> {
    let parents = rustc_hash::FxHashSet::from_iter(scene.bones.iter().filter_map(|bone| bone.parent));
    scene.bones.iter().enumerate().filter(move |(index, _)| !parents.contains(index)).filter_map(|(index, bone)| {
        let corners =
            bone.cubes.iter().flat_map(|cube| [cube.from, cube.to].map(|at| cube.turn.matrix().transform_point3(at)));
        let (low, high) = (corners.clone().reduce(DVec3::min)?, corners.reduce(DVec3::max)?);
        let mut tip = low.midpoint(high) - bone.turn.pivot;
        let axis = tip.abs().max_position();
        tip[axis] += tip[axis].signum() * (high - low)[axis] / 2.0;
        let rest = [(tip * HALF_TURN / UNITS_PER_METRE).extend(0.0), DVec4::W, DVec4::ONE];
        Some(animate::Bone { name: format!("{}_end", bone.name), parent: Some(index), rest, is_mesh: false })
    })
}

impl Clip {
    /// For a clip of formulas with no length: the time after which they repeat best, or 0 if they do not change.
    fn cycle(&self, spend: &mut impl FnMut(&Track, u64) -> Result<(), Diagnostic>) -> Result<f64, Diagnostic> {
        const PROBES: [f64; 4] = [0.0, 0.13, 0.41, 0.97];
        const HUNDREDTHS: std::ops::RangeInclusive<u32> = 10..=1200;
        let timed = Vec::from_iter(self.tracks.iter().filter(|track| track.has_time()));
        timed.iter().try_for_each(|track| spend(track, (2 * PROBES.len() * HUNDREDTHS.count()) as u64))?;
        let miss = |seconds: f64| {
            let misses = timed
                .iter()
                .flat_map(|track| PROBES.map(|at| track.at(at, false).distance(track.at(at + seconds, false))));
            (seconds, misses.sum::<f64>())
        };
        let misses = Vec::from_iter(HUNDREDTHS.map(|nth| miss(f64::from(nth) / 100.0)));
        let [least, most] =
            [f64::min, f64::max].map(|pick| misses.iter().map(|miss| miss.1).reduce(pick).unwrap_or(0.0));
        let is_return =
            |near: &&[(f64, f64)]| near[1].1 <= least + 0.03 * most && near[1].1 < near[0].1 && near[1].1 <= near[2].1;
        Ok(if most == 0.0 { 0.0 } else { misses.windows(3).find(is_return).map_or(4.0, |near| near[1].0) })
    }
}

impl Track {
    fn has_time(&self) -> bool {
        self.keys.iter().flat_map(|key| key.values.as_flattened()).any(Formula::has_time)
    }

    fn moments(&self, period: u32) -> Vec<u32> {
        if self.keys.len() == 1 && self.keys[0].seconds <= 0.0 && !self.has_time() {
            return vec![0];
        }
        // A value may jump at a key.
        let keys = self
            .keys
            .iter()
            .map(|key| (key.seconds * 1000.0 - 1e-6).ceil() as u32)
            .flat_map(|at| [at.saturating_sub(1), at]);
        let mut times =
            Vec::from_iter((0..period).step_by(STEP_MS).chain(keys).chain([period]).filter(|&at| at <= period));
        times.sort_unstable();
        times.dedup();
        times
    }

    fn at(&self, seconds: f64, loops: bool) -> DVec3 {
        let keys = &self.keys[..];
        let [reached, left] =
            [0, 1].map(|side| move |key: &Key| DVec3::from(key.values[side].each_ref().map(|own| own.at(seconds))));
        let next = keys.partition_point(|key| key.seconds <= seconds + 1e-9);
        let (before, after) = match (next.checked_sub(1).map(|last| &keys[last]), keys.get(next)) {
            (Some(before), Some(after)) if before.curve != Curve::Step => (before, after),
            (Some(before), _) => return left(before) * self.signs,
            (None, _) => return reached(&keys[0]) * self.signs,
        };
        let (from, to, length) = (left(before), reached(after), after.seconds - before.seconds);
        let share = ((seconds - before.seconds) / length).max(0.0);
        let value = match (before.curve, after.curve) {
            (Curve::CatmullRom, _) | (_, Curve::CatmullRom) => {
                let wrapped = |index: usize| keys.get(index).filter(|_| loops && keys.len() > 2);
                let earlier = next.checked_sub(2).map(|index| &keys[index]).or(wrapped(keys.len() - 2));
                let earlier = earlier.filter(|_| reached(before) == from).map_or(from, left);
                let later = keys.get(next + 1).or(wrapped(1)).filter(|_| left(after) == to).map_or(to, reached);
                cubic([from, from + (to - earlier) / 6.0, to - (later - from) / 6.0, to], share)
            }
            (Curve::Bezier(_), _) | (_, Curve::Bezier(_)) => DVec3::from([0, 1, 2].map(|axis| {
                let handles = |key: &Key| {
                    if let Curve::Bezier(own) = key.curve { own[axis] } else { DVec4::new(-0.1, 0.0, 0.1, 0.0) }
                };
                let [leaving, arriving] = [handles(before), handles(after)];
                let leaving = DVec2::new((leaving.z / length).clamp(0.0, 1.0), from[axis] + leaving.w);
                let arriving = DVec2::new(1.0 + (arriving.x / length).clamp(-1.0, 0.0), to[axis] + arriving.y);
                let points = [DVec2::new(0.0, from[axis]), leaving, arriving, DVec2::new(1.0, to[axis])]
                    .map(|own| own.extend(0.0));
                let nearer = |along: f64, halving: i32| {
                    along + (share - cubic(points, along).x).signum() / f64::from(1 << halving)
                };
                cubic(points, (2..20).fold(0.5, nearer)).y
            })),
            _ => from.lerp(to, after.easing.map_or(share, |easing| easing.at(share))),
        };
        value * self.signs
    }
}

fn cubic([a, b, c, d]: [DVec3; 4], along: f64) -> DVec3 {
    let rest = 1.0 - along;
    (a * rest + 3.0 * b * along) * rest * rest + (3.0 * c * rest + d * along) * along * along
}
