//! `degrees-as-radians`: an angle looks like degrees that were written without `deg`.

use std::f64::consts::{PI, TAU};

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::{Curve, curves, off_whole_turns};
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;
use crate::base::Diagnostic;
use crate::rig::{Joint, JointId, JointKind};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let rig = linter.model.rig();
    let mut is_spun = vec![false; rig.joints.len()];
    for curve @ Curve { track, joint, .. } in curves(rig) {
        let suspects = track.keys.iter().filter(|key| looks_like_degrees(key.value));
        let worst = suspects.max_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
        if let Some(key) = worst.filter(|_| joint.kind == JointKind::Rotation) {
            linter.report(in_degrees(joint, "this key", key.value), &key.origin, curve.about());
        }
        // A joint that spins has a wide range for good reason, so its range is not judged.
        is_spun[track.joint] |= track.keys.iter().any(|key| key.value.abs() > PI);
    }
    for ((id, joint), is_spun) in JointId::enumerate(&rig.joints).zip(is_spun) {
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
            linter.report(
                in_degrees(joint, what, value),
                &joint.origin,
                About { joints: vec![id], ..About::default() },
            );
        }
    }
    Some(())
}

/// Whether an angle is a whole number of radians, over a turn, and not some whole turns rounded off.
fn looks_like_degrees(angle: f64) -> bool {
    angle.fract() == 0.0
        && (8.0..=1440.0).contains(&angle.abs())
        && (angle % 5.0 == 0.0 || off_whole_turns(angle) > 0.2)
}

fn in_degrees(joint: &Joint, what: &str, value: f64) -> Diagnostic {
    let message = format!("{what} of `{}` is {value} radians, which is {} turns", joint.name, short(value.abs() / TAU));
    warning(Lint::DegreesAsRadians, message, format!("for degrees write `{value}deg`, or {:.4}", value.to_radians()))
}
