//! `backward-handle`: a handle makes its curve run back in time.

use crate::analysis::lint::Lint;
use crate::analysis::lint::curves::{Handle, curves};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;
use crate::rig::{Interp, Keyframe};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for curve in curves(linter.model.rig()) {
        let keys = &curve.track.keys;
        for (index, key) in keys.iter().enumerate() {
            for Handle { name, side, dt, segment } in curve.handles(index) {
                let Some((start, length)) = segment.filter(|&(start, _)| keys[start].interp == Interp::Bezier) else {
                    continue;
                };
                if dt * side < 0.0 || (dt * side > length && runs_back(keys, start, length)) {
                    let message = format!("the {name}'s time, {} ms, makes the curve run back in time", short(dt));
                    let remedy = format!("keep it between 0 and {}", side * length);
                    linter.report(
                        curve.noting_other_end(warning(Lint::BackwardHandle, message, remedy), index, side),
                        &key.origin,
                        curve.about(),
                    );
                }
            }
        }
    }
    Some(())
}

/// Whether time runs backward anywhere along the segment that leaves a key.
fn runs_back(keys: &[Keyframe], index: usize, length: f64) -> bool {
    let reach = |handle: Option<[f64; 2]>| handle.map_or(length / 3.0, |[dt, _]| dt.abs());
    let leaving = reach(keys[index].out_handle);
    let arriving = reach(keys.get(index + 1).and_then(|next| next.in_handle));
    let between = length - leaving - arriving;
    between < 0.0 && between * between > leaving * arriving
}
