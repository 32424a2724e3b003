//! `walks-backward`: a walk's planted feet move forward.

use crate::analysis::footfalls::Foot;
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::key_moving;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::rig::Animation;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let Some(clips) = linter.clips() else { return Some(()) };
    for clip in clips.all.iter().filter(|clip| !clip.is_meant_backward()) {
        clip.backward_foot().into_iter().for_each(|foot| report(linter, clip.index, clip.animation, foot));
    }
    Some(())
}

fn report(linter: &mut Linter, index: usize, animation: &Animation, foot: &Foot) {
    let stance = foot.stances(animation).into_iter().max_by_key(Vec::len).unwrap_or_else(|| foot.path.clone());
    let [from, to] = [0, stance.len() - 1].map(|index| stance[index].position.z.round());
    let message = format!(
        "`{}` walks backward: while `{}` is planted it travels forward, from z = {from} to z = {to}",
        animation.name,
        linter.part_name(foot.part)
    );
    let remedy = "a model faces +z, so a planted foot must move towards −z: negate the hips' keys, or lift each foot in the other half of the cycle";
    let warning = warning(Lint::WalksBackward, message, remedy).with_note(animation.origin.span, "in this animation");
    let about = About { parts: vec![foot.part], animation: Some(index), ..About::default() };
    linter.report(warning, key_moving(linter.model.rig(), animation, foot.part, 0.0, false), about);
}
