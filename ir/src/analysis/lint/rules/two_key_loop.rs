//! `two-key-loop`: classic clients sample this track as NaN.

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::curves;
use crate::analysis::lint::linter::{Linter, warning};
use crate::rig::Interp;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for curve in curves(linter.model.rig()).filter(|curve| curve.track.keys.len() == 2) {
        let Some([_, last]) = curve.loop_ends() else { continue };
        if last.interp == Interp::Bezier && last.time_ms < curve.animation.period_ms {
            let message = format!(
                "classic clients sample `{}` as NaN after this key: the loop has two keys, and the last is `bezier`",
                curve.joint.name
            );
            linter.report(
                warning(Lint::TwoKeyLoop, message, format!("add {}", curve.closing_key())),
                &last.origin,
                curve.about(),
            );
        }
    }
    Some(())
}
