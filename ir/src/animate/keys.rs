//! Putting generated keys into a track, in the forms that classic clients play.

use crate::rig::{Animation, Interp, JointId, Keyframe, Source, Track};

impl Animation {
    /// Adds keys to a joint's track. Where the track already has a key at the same time, the old one stays.
    pub(crate) fn merge_keys(&mut self, joint: JointId, keys: Vec<Keyframe>) {
        let index = self.tracks.iter().position(|track| track.joint == joint).unwrap_or_else(|| {
            self.tracks.push(Track { joint, keys: Vec::new(), source: Source::Author });
            self.tracks.len() - 1
        });
        let track = &mut self.tracks[index].keys;
        track.extend(keys);
        track.sort_by_key(|key| key.time_ms);
        track.dedup_by_key(|key| key.time_ms);
    }

    /// Restates `step` and `catmull-rom` keys, which are in rising time, as `constant` and `bezier` ones.
    pub(crate) fn lower_keys(&self, keys: &mut Vec<Keyframe>) {
        let loops = self.playback.looping && self.period_ms > 0;
        if let [first, .., last] = &keys[..]
            && loops
            && last.interp == Interp::CatmullRom
            && last.time_ms < self.period_ms
        {
            keys.push(Keyframe::new(self.period_ms, first.value, Interp::CatmullRom, last.origin.clone()));
        }
        let steps: Vec<_> = keys
            .windows(2)
            .map(|pair| [f64::from(pair[1].time_ms - pair[0].time_ms), pair[1].value - pair[0].value])
            .collect();
        let wraps = loops && keys.last().is_some_and(|last| last.time_ms == self.period_ms);
        let slope = |key: usize| {
            let before = key.checked_sub(1).map(|step| &steps[step]).or(steps.last().filter(|_| wraps));
            let around = before.into_iter().chain(steps.get(key).or(steps.first().filter(|_| wraps)));
            let [time, change] = around.fold([0.0; 2], |[time, change], step| [time + step[0], change + step[1]]);
            change / time
        };
        for (index, [length, _]) in steps.iter().enumerate() {
            if keys[index].interp == Interp::CatmullRom {
                keys[index].out_handle.get_or_insert([length / 3.0, slope(index) * length / 3.0]);
                keys[index + 1].in_handle.get_or_insert([-length / 3.0, -slope(index + 1) * length / 3.0 + 0.0]);
            }
        }
        for key in keys {
            key.interp = match key.interp {
                Interp::CatmullRom => Interp::Bezier,
                Interp::Step => Interp::Constant,
                classic => classic,
            };
        }
    }
}

/// Rounds to six decimal places, which keeps generated keys short in `rig.json`.
pub(crate) fn tidy(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
