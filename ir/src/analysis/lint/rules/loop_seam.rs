//! `loop-seam`: a loop jumps where it starts again.

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::{Curve, curves, off_whole_turns};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;
use crate::rig::{Interp, JointKind};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for curve in curves(linter.model.rig()) {
        let (Curve { animation, track, joint, .. }, Some([_, last])) = (&curve, curve.loop_ends()) else { continue };
        let period = animation.period_ms;
        let name = &joint.name;
        let closing = curve.closing_key();
        // After a `constant` key, a jump at the seam is meant.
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
                curve.about(),
            );
        }
    }
    Some(())
}
