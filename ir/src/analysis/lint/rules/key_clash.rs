//! `key-clash`: generated keys replace other keys, or are mixed with them.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::{About, Cause};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::{names, with_picture};
use crate::base::{Diagnostic, Origin};
use crate::program::Clash;
use crate::rig::Rig;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let model = linter.model;
    for clash in &model.program().clashes {
        let (warning, origin, about) = describe(model.rig(), clash);
        let part = about.joints.first().and_then(|&joint| model.rig().joints[joint].part);
        linter.report(warning, origin, About { cells: part.map(|part| (part, model.grids()[part].clone())), ..about });
    }
    Some(())
}

pub(in crate::analysis::lint) fn describe<'a>(rig: &Rig, clash: &'a Clash) -> (Diagnostic, &'a Origin, About) {
    const MOST_NOTES: usize = 4;
    let Clash { animation, generator, has_replaced, others } = clash;
    let animation = &rig.animations[*animation];
    let joints = names(others.iter().map(|(joint, _)| joint.as_str()), 4);
    let (joint, first) = &others[0];
    let (mut warning, blamed, note) = if *has_replaced {
        let message = format!("this replaces the keys that {joints} had in `{}`", animation.name);
        let remedy =
            "remove those keys; or to have both, key them in another animation and lay that over this with `add-clip`";
        (warning(Lint::KeyClash, message, remedy), generator, "keyed here")
    } else {
        let keys = animation
            .tracks
            .iter()
            .filter(|track| rig.joints[track.joint].name == *joint)
            .flat_map(|track| &track.keys);
        let time = keys.filter(|key| key.origin.span == first.span).map(|key| key.time_ms).next().unwrap_or(0);
        let message = format!("keys of {joints} land among generated ones, as at {time} ms of `{}`", animation.name);
        let remedy = "remove them; or to add to the generated motion, key them in another animation and lay this one over it with `add-clip`";
        let warning = warning(Lint::KeyClash, message, with_picture(remedy, &animation.name, time.into()));
        (warning.with_note(generator.span, "generated here"), first, "and keyed here")
    };
    for (_, other) in others {
        if other.span != blamed.span
            && warning.notes.len() < MOST_NOTES
            && warning.notes.iter().all(|known| known.span != other.span)
        {
            warning = warning.with_note(other.span, note);
        }
    }
    let joints = others.iter().filter_map(|(joint, _)| rig.joint(joint)).collect();
    let causes = vec![Cause::Detail(generator.span.start)];
    (warning, blamed, About { joints, animation: Some(clash.animation), causes, ..About::default() })
}
