//! `key-past-period`: a key is after the end of its animation.

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::{Curve, curves};
use crate::analysis::lint::linter::{Linter, warning};
use crate::rig::Keyframe;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for curve @ Curve { animation, track, .. } in
        curves(linter.model.rig()).filter(|curve| curve.animation.period_ms > 0)
    {
        let name = &animation.name;
        let period = animation.period_ms;
        for Keyframe { time_ms, origin, .. } in track.keys.iter().filter(|key| key.time_ms > period) {
            let message = format!("this key, at {time_ms} ms, is after the end of `{name}`, at {period} ms");
            let remedy = format!("move it earlier, or define the animation again with period-ms={time_ms}");
            linter.report(warning(Lint::KeyPastPeriod, message, remedy), origin, curve.about());
        }
    }
    Some(())
}
