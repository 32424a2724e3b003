//! `constraint-unmet`: a pin, an aim or a level cannot be kept.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::{short, with_picture};
use crate::animate::{Cause, ConstraintKind, Miss, Unmet};
use crate::base::{Diagnostic, Origin};
use crate::rig::{Joint, JointKind, Rig};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let model = linter.model;
    for unmet in &model.program().unmet {
        let (warning, origin, about) = describe(model.rig(), unmet);
        let cells = unmet.constraint.place.part.map(|part| (part, model.grids()[part].clone()));
        linter.report(warning, origin, About { cells, ..about });
    }
    Some(())
}

pub(in crate::analysis::lint) fn describe<'a>(rig: &Rig, unmet: &'a Unmet) -> (Diagnostic, &'a Origin, About) {
    let Unmet { constraint, animation, time_ms, miss, cause, rival } = unmet;
    let place = &constraint.place.name;
    let animation = animation.map(|animation| &rig.animations[animation].name);
    let target = constraint.target.as_ref().map_or("its place", |target| &target.name);
    let fault = match (*miss, constraint.kind) {
        (Miss::Voxels(voxels), _) => format!("{place} misses {target} by {} voxels", short(voxels)),
        (Miss::Radians(angle), ConstraintKind::Level) => format!("{place} is {:.1}° from level", angle.to_degrees()),
        (Miss::Radians(angle), ConstraintKind::Aim) => {
            format!("{place} points {:.1}° away from {target}", angle.to_degrees())
        }
        (Miss::Radians(angle), _) => {
            format!("{place} faces {:.1}° away from the way that it should", angle.to_degrees())
        }
    };
    let when = animation.map_or("at rest".into(), |animation| format!("at {time_ms} ms of `{animation}`"));
    let (reason, remedy) = match *cause {
        Cause::TooFar => (
            "it is too far to reach".into(),
            "bring the target nearer, lengthen the limb, or list more `joints`".into(),
        ),
        Cause::TooNear if constraint.kind == ConstraintKind::Aim => (
            "it is too near, between the pivot and the place".into(),
            "move the target away, or aim a place that is nearer to the pivot".into(),
        ),
        Cause::TooNear => (
            "it is too near for the limb to fold".into(),
            "move the target away, or make the limb's lengths more equal".into(),
        ),
        Cause::Range(joint) => {
            let joint = &rig.joints[joint];
            (
                format!("`{}` is at the end of its range, {}", joint.name, range_text(joint)),
                format!("widen the range of `{}`, or ask less of it", joint.name),
            )
        }
        Cause::NoSlide(axis) => (
            format!("no joint that is listed moves it along {axis}"),
            format!("line the two up in {axis}, or list a joint that moves that way"),
        ),
        Cause::NoTurn(axis) => (
            format!("no joint that is listed is free to turn it about {axis}"),
            format!("define a joint about {axis}, and list it in `joints`"),
        ),
        Cause::Conflict(_) => (
            "it conflicts with another constraint".into(),
            "list more `joints`, or give the two different times with `from-ms` and `to-ms`".into(),
        ),
        Cause::Flip => (
            "the joints would have to jump to another pose".into(),
            "key one of them to lead the way, or widen their ranges".to_owned(),
        ),
    };
    let remedy = animation.map_or(remedy.clone(), |animation| with_picture(&remedy, animation, f64::from(*time_ms)));
    let warning = warning(Lint::ConstraintUnmet, format!("{fault} {when}: {reason}"), remedy);
    let warning = match (*cause, rival) {
        (Cause::Range(joint), _) => warning.with_note(rig.joints[joint].origin.span, "the range is set here"),
        (_, Some(rival)) if rival.span != constraint.origin.span => {
            warning.with_note(rival.span, "the other constraint")
        }
        _ => warning,
    };
    let parts = Vec::from_iter(constraint.place.part);
    (warning, &constraint.origin, About { parts, animation: unmet.animation, ..About::default() })
}

fn range_text(joint: &Joint) -> String {
    let end = |value: f64| {
        if joint.kind == JointKind::Rotation {
            format!("{}°", short(value.to_degrees()))
        } else {
            short(value).to_string()
        }
    };
    format!("{} to {}", end(joint.min), end(joint.max))
}
