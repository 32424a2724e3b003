//! `ignored-handle`: a handle shapes nothing.

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::{Handle, curves};
use crate::analysis::lint::linter::{Linter, warning};
use crate::rig::Interp;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for curve in curves(linter.model.rig()) {
        for (index, key) in curve.track.keys.iter().enumerate() {
            for Handle { name, side, segment, .. } in curve.handles(index) {
                let (owner, which) = if side > 0.0 { ("this key", "leaves") } else { ("the key before", "arrives at") };
                let (cause, remedy) = match segment.map(|(start, _)| curve.track.keys[start].interp) {
                    Some(Interp::Bezier) => continue,
                    Some(other) => {
                        (format!("{owner} is `{other}`"), format!("remove it, or give {owner} interp=bezier"))
                    }
                    None => (format!("no segment {which} this key"), "remove it".into()),
                };
                let message = format!("the {name} does nothing, since {cause}");
                linter.report(
                    curve.noting_other_end(warning(Lint::IgnoredHandle, message, remedy), index, side),
                    &key.origin,
                    curve.about(),
                );
            }
        }
    }
    Some(())
}
