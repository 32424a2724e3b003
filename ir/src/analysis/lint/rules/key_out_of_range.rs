//! `key-out-of-range`: a key is outside its joint's range.

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::{Curve, curves};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;
use crate::rig::JointKind;

/// Allows for values that were rounded when they were typed.
const ROUNDING: f64 = 1e-3;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for curve @ Curve { track, joint, .. } in curves(linter.model.rig()) {
        for key in track.keys.iter().filter(|key| (joint.clamp(key.value) - key.value).abs() > ROUNDING) {
            let [value, min, max, held] = [key.value, joint.min, joint.max, joint.clamp(key.value)].map(short);
            let [least, most] = [joint.min, joint.max].map(|end| short(end.to_degrees()));
            let in_degrees =
                if joint.kind == JointKind::Rotation { format!(" ({least}deg to {most}deg)") } else { String::new() };
            let message = format!(
                "{value} is outside the range of `{}`, {min} to {max}{in_degrees}, so the joint stops at {held}",
                joint.name
            );
            let remedy = "key a value within the range, or define the joint again with a wider one";
            linter.report(warning(Lint::KeyOutOfRange, message, remedy), &key.origin, curve.about());
        }
    }
    Some(())
}
