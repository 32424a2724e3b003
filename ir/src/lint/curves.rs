//! Keys, handles and loops that do not do what they seem to.

use std::f64::consts::{PI, TAU};

use super::{Lint, Linter, short, warning};
use crate::motion::Judge;
use crate::{Animation, Grid, Interp, Joint, JointKind, Keyframe, Track};

/// Allows for values that were rounded when they were typed.
const ROUNDING: f64 = 1e-3;

pub(super) fn check(linter: &mut Linter) {
    let (rig, judge) = (linter.model.rig(), Judge::new(linter.model));
    let has_voxels = !linter.model.grids().iter().all(Grid::is_empty);
    let mut is_spun = vec![false; rig.joints.len()];
    for animation in &rig.animations {
        if animation.is_defined && has_voxels && !judge.moves(animation) {
            let cause = if animation.has_keys() { "moves no voxel" } else { "has no keys" };
            let remedy = "key different values, within the period and the joint's range, on a part that has voxels or carries some";
            linter.report(
                warning(Lint::StaticAnimation, format!("`{}` {cause}", animation.name), remedy),
                &animation.origin,
                None,
            );
        }
        for (track, joint) in rig.driven(animation) {
            let curve = Curve { animation, track, joint };
            (0..track.keys.len()).for_each(|index| curve.check_key(linter, index));
            curve.check_loop(linter);
            let worst = track
                .keys
                .iter()
                .filter(|key| looks_like_degrees(key.value))
                .max_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
            if let Some(key) = worst.filter(|_| joint.kind == JointKind::Rotation) {
                linter.report(in_degrees(joint, "this key", key.value), &key.origin, None);
            }
            // A range that was left out comes from the keys, and one that is wide may be for whole turns.
            track
                .joint
                .index
                .into_iter()
                .for_each(|index| is_spun[index] |= track.keys.iter().any(|key| key.value.abs() > PI));
        }
    }
    for (joint, is_spun) in rig.joints.iter().zip(is_spun) {
        let is_rotation = joint.kind == JointKind::Rotation;
        // Round numbers such as 10 and 100 usually stand for "no limit".
        let ends = [joint.max, joint.min].into_iter().filter(|end| {
            is_rotation && !is_spun && end % 5.0 == 0.0 && (15.0..=360.0).contains(&end.abs()) && end.abs() != 100.0
        });
        let fixed = joint
            .orient
            .to_array()
            .map(|angle| ("an `orient` angle", angle))
            .into_iter()
            .chain(is_rotation.then_some(("`rest`", joint.rest)));
        if let Some((what, value)) =
            ends.map(|end| ("an end of the range", end)).chain(fixed).find(|&(_, value)| looks_like_degrees(value))
        {
            linter.report(in_degrees(joint, what, value), &joint.origin, None);
        }
    }
}

/// Whether an angle is a whole number of radians, over a turn, and not some whole turns rounded off.
fn looks_like_degrees(angle: f64) -> bool {
    angle.fract() == 0.0
        && (8.0..=1440.0).contains(&angle.abs())
        && (angle % 5.0 == 0.0 || off_whole_turns(angle) > 0.2)
}

fn off_whole_turns(angle: f64) -> f64 {
    (angle - (angle / TAU).round() * TAU).abs()
}

fn in_degrees(joint: &Joint, what: &str, value: f64) -> crate::Diagnostic {
    let message = format!("{what} of `{}` is {value} radians, which is {} turns", joint.name, short(value.abs() / TAU));
    warning(Lint::DegreesAsRadians, message, format!("for degrees write `{value}deg`, or {:.4}", value.to_radians()))
}

struct Curve<'a> {
    animation: &'a Animation,
    track: &'a Track,
    joint: &'a Joint,
}

impl Curve<'_> {
    fn check_key(&self, linter: &mut Linter, index: usize) {
        let (Self { animation, joint, .. }, key) = (self, &self.track.keys[index]);
        let mut report =
            |lint, message: String, remedy: String| linter.report(warning(lint, message, remedy), &key.origin, None);
        if (joint.clamp(key.value) - key.value).abs() > ROUNDING {
            let [value, min, max, held] = [key.value, joint.min, joint.max, joint.clamp(key.value)].map(short);
            let message = format!(
                "{value} is outside the range of `{}`, {min} to {max}, so the joint stops at {held}",
                joint.name
            );
            report(
                Lint::KeyOutOfRange,
                message,
                "key a value within the range, or define the joint again with a wider one".into(),
            );
        }
        if animation.period_ms > 0 && key.time_ms > animation.period_ms {
            let message = format!(
                "this key, at {} ms, is after the end of `{}`, at {} ms",
                key.time_ms, animation.name, animation.period_ms
            );
            report(
                Lint::KeyPastPeriod,
                message,
                format!("move it earlier, or define the animation again with period-ms={}", key.time_ms),
            );
        }
        let before = index.checked_sub(1).map(|before| (&self.track.keys[before], self.length_after(before)));
        for (name, handle, segment, side) in [
            ("out-handle", key.out_handle, Some((key, self.length_after(index))), 1.0),
            ("in-handle", key.in_handle, before, -1.0),
        ] {
            let Some([dt, _]) = handle else { continue };
            let (owner, which) = if side > 0.0 { ("this key", "leaves") } else { ("the key before", "arrives at") };
            match segment.and_then(|(start, length)| Some((start, length?))) {
                None => report(
                    Lint::IgnoredHandle,
                    format!("the {name} does nothing, since no segment {which} this key"),
                    "remove it".into(),
                ),
                Some((start, _)) if start.interp != Interp::Bezier => {
                    let message = format!("the {name} does nothing, since {owner} is `{}`", start.interp);
                    report(Lint::IgnoredHandle, message, format!("remove it, or give {owner} interp=bezier"));
                }
                Some((_, length))
                    if dt * side < 0.0
                        || (dt * side > length
                            && self.runs_back(if side > 0.0 { index } else { index - 1 }, length)) =>
                {
                    let message = format!("the {name}'s time, {} ms, makes the curve run back in time", short(dt));
                    report(Lint::BackwardHandle, message, format!("keep it between 0 and {}", side * length));
                }
                _ => {}
            }
        }
    }

    /// The length of the segment that leaves a key, if one does.
    fn length_after(&self, index: usize) -> Option<f64> {
        let (keys, closes) = (&self.track.keys, self.animation.playback.looping && self.track.keys.len() > 1);
        let end = keys.get(index + 1).map(|next| next.time_ms).or(closes.then_some(self.animation.period_ms))?;
        end.checked_sub(keys[index].time_ms).filter(|&length| length > 0).map(f64::from)
    }

    /// Whether time falls somewhere along the segment that leaves a key.
    fn runs_back(&self, index: usize, length: f64) -> bool {
        let reach = |handle: Option<[f64; 2]>| handle.map_or(length / 3.0, |[dt, _]| dt.abs());
        let (leaving, arriving) = (
            reach(self.track.keys[index].out_handle),
            reach(self.track.keys.get(index + 1).and_then(|next| next.in_handle)),
        );
        let between = length - leaving - arriving;
        between < 0.0 && between * between > leaving * arriving
    }

    fn check_loop(&self, linter: &mut Linter) {
        let Self { animation, track, joint } = self;
        let (period, name) = (animation.period_ms, &joint.name);
        let (true, [first, .., last]) = (animation.playback.looping && period > 0, &track.keys[..]) else { return };
        let closing = format!("a key at t-ms={period} with value={}", value_as_typed(first));
        if track.keys.len() == 2 && last.interp == Interp::Bezier && last.time_ms < period {
            let message = format!(
                "classic clients sample `{name}` as NaN after this key: the loop has two keys, and the last is `bezier`"
            );
            linter.report(warning(Lint::TwoKeyLoop, message, format!("add {closing}")), &last.origin, None);
        }
        // A step at the seam is one step like the others.
        let arriving = track.keys.iter().rfind(|key| key.time_ms < period);
        let [start, end] = [0.0, f64::from(period) - 1e-6].map(|time| joint.clamp(animation.sample(track, time)));
        let (jump, least) = if joint.kind == JointKind::Rotation {
            (off_whole_turns(end - start), 0.02)
        } else {
            ((end - start).abs(), 0.05)
        };
        if jump > least && arriving.is_some_and(|key| key.interp != Interp::Constant) {
            let message = format!(
                "`{name}` jumps from {} back to {} each time that `{}` loops",
                short(end),
                short(start),
                animation.name
            );
            let key = track.keys.iter().find(|key| key.time_ms >= period).unwrap_or(last);
            linter.report(
                warning(Lint::LoopSeam, message, format!("end with {closing}, or whole turns from that")),
                &key.origin,
                None,
            );
        }
    }
}

fn value_as_typed(key: &Keyframe) -> f64 {
    (key.value * 1e4).round() / 1e4
}
