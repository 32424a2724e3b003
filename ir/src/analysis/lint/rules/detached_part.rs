//! `detached-part`: a whole part touches nothing, at rest or at some time of a clip.

use crate::analysis::contact::{Placing, Reach, Solids, near_pairs};
use crate::analysis::lint::contacts::{Contacts, largest_of};
use crate::analysis::lint::film::Film;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::stage::Stage;
use crate::analysis::lint::wording::{cell_text, point_text, with_picture};
use crate::analysis::lint::{Lint, pieces};
use crate::base::Order;
use crate::program::Model;
use crate::rig::PartId;
use crate::voxel::DisjointSets;

/// The most moments of a clip at which every piece is compared with every other.
const MOST_MOMENTS: usize = 12;
const MOST_PAIRS: usize = 50_000;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let contacts = linter.contacts()?;
    let Contacts { pieces, clusters, .. } = &*contacts;
    for (index, piece) in contacts.loose().filter(|(_, piece)| contacts.is_detached[piece.part]) {
        let holding = holder(linter, piece.part).and_then(|holder| largest_of(pieces, holder));
        let is_carried = holding.is_some_and(|holding| clusters[holding] == clusters[index]);
        if !is_carried && largest_of(pieces, piece.part) == Some(index) {
            report_at_rest(linter, piece.part);
        }
    }
    check_clips(linter, &contacts)?;
    Some(())
}

fn check_clips(linter: &mut Linter, contacts: &Contacts) -> Option<()> {
    let &Contacts { ref pieces, body, clusters: ref at_rest, mut allowance, .. } = contacts;
    let rig = linter.model.rig();
    let largest_of = |part| largest_of(pieces, part);
    let attached: Vec<_> =
        rig.part_ids().filter_map(largest_of).filter(|&piece| at_rest[piece] == at_rest[body]).collect();
    let Some(stage) = linter.stage().filter(|_| attached.len() > 1) else { return Some(()) };
    let solids = linter.solids()?;
    let links = links(&stage, &solids)?;
    for film in &stage.films {
        let doubtful = doubtful_frames(film, &solids, &links);
        let chosen = doubtful.iter().step_by(doubtful.len().div_ceil(MOST_MOMENTS).max(1)).chain(doubtful.last());
        for (_, pose) in chosen.map(|&frame| &film.frames[frame]) {
            let clusters = pieces::clusters(pieces, Some(&solids), pose, &mut allowance)?;
            let is_joined = |a: usize, b: usize| clusters[a] == clusters[b];
            for &piece in attached.iter().filter(|&&piece| !is_joined(piece, body)) {
                let part = pieces[piece].part;
                let Some(above) = holder(linter, part) else { continue };
                let has_left = largest_of(above).is_some_and(|holder| !is_joined(holder, piece));
                if has_left && !Model::is_hidden_by(&pose[part]) && linter.detached.insert((film.index, part)) {
                    report_in_clip(linter, (&stage, film, &solids), [part, above]);
                }
            }
        }
    }
    Some(())
}

/// Just enough pairs of parts that touch at rest to join all that are joined, with parents and children first.
fn links(stage: &Stage, solids: &Solids) -> Option<Vec<[PartId; 2]>> {
    let reaches: Vec<_> =
        stage.bounds.iter().zip(&stage.tree.rest).map(|(bounds, rest)| Some(Reach::of(&(*bounds)?, rest))).collect();
    let mut pairs = near_pairs(&reaches, 0.5, MOST_PAIRS)?;
    let mut sets = DisjointSets::new(reaches.len());
    let parts = &stage.model.rig().parts;
    pairs.order_by_key(|&[a, b]| parts[a].parent != Some(b) && parts[b].parent != Some(a));
    let is_link = |&[a, b]: &[PartId; 2]| {
        let is_new = sets.name(a.index()) != sets.name(b.index())
            && solids[a].touch(&solids[b], &Placing::of(&stage.tree.rest, [a, b]), 0.5, None).is_some();
        is_new.then(|| sets.join(a.index(), b.index())).is_some()
    };
    Some(pairs.into_iter().map(|pair| stage.smaller_first(pair, |part| solids[part].count)).filter(is_link).collect())
}

/// The indices of the frames in which some link is broken. Nothing can be loose in any other.
fn doubtful_frames(film: &Film, solids: &Solids, links: &[[PartId; 2]]) -> Vec<usize> {
    let mut is_doubtful = vec![false; film.frames.len()];
    for &[a, b] in links.iter().filter(|[a, b]| film.movers[*a] != film.movers[*b]) {
        let mut likely = None;
        for ((_, pose), is_doubtful) in film.frames.iter().zip(&mut is_doubtful) {
            let touching = solids[a].touch(&solids[b], &Placing::of(pose, [a, b]), 0.5, likely);
            (likely, *is_doubtful) = (touching.or(likely), *is_doubtful || touching.is_none());
        }
    }
    (0..is_doubtful.len()).filter(|&frame| is_doubtful[frame]).collect()
}

/// The nearest ancestor that has voxels.
fn holder(linter: &Linter, part: PartId) -> Option<PartId> {
    linter.model.rig().lineage(part).skip(1).find(|&part| !linter.model.grids()[part].is_empty())
}

/// Reports a part at the moment when it is furthest from where it touched its holder.
fn report_in_clip(
    linter: &mut Linter,
    (stage, film, solids): (&Stage, &Film, &Solids),
    parts @ [part, holder]: [PartId; 2],
) {
    let at_rest = Placing::of(&stage.tree.rest, parts);
    let [own, other] = parts.map(|part| &solids[part]);
    let (_, nearest) = own.gap(other, &at_rest);
    let strayed = |to_holder: &glam::DAffine3| {
        to_holder.transform_point3(nearest).distance(at_rest.to_other.transform_point3(nearest))
    };
    let frames = film.frames.iter().map(|(time, pose)| (*time, Placing::of(pose, parts)));
    let apart = frames.filter(|(_, to_holder)| own.touch(other, to_holder, 0.5, None).is_none());
    let Some((time, to_holder)) = apart.max_by(|a, b| strayed(&a.1.to_other).total_cmp(&strayed(&b.1.to_other))) else {
        return;
    };
    let Some(culprit) = film.culprit(&stage.tree, (part, Some(holder)), time, strayed) else { return };
    let joint = culprit.joint;
    let gap = own.gap(other, &to_holder).0;
    let message = format!(
        "`{}` comes away from `{}` by {gap:.1} voxels at {time} ms of `{}`",
        stage.name(part),
        stage.name(holder),
        film.animation.name
    );
    let remedy = format!(
        "put the pivot of `{}`, now {}, where the two meet; or overlap them more, or move it less",
        joint.name,
        point_text(joint.pivot)
    );
    let warning = warning(Lint::DetachedPart, message, with_picture(&remedy, &film.animation.name, time))
        .with_note(culprit.key.span, "the nearest key");
    let about = About {
        parts: parts.into(),
        joints: Vec::from_iter(film.rig.joint(&joint.name)),
        animation: Some(film.index),
        amount: gap,
        ..linter.about_part(Lint::DetachedPart, part)
    };
    linter.report(warning, &joint.origin, about);
}

fn report_at_rest(linter: &mut Linter, part: PartId) {
    let model = linter.model;
    let name = linter.part_name(part);
    let Some(bounds) = model.grids()[part].bounds() else { return };
    let holder = holder(linter, part);
    let untouched = holder.map_or("the rest of the model".into(), |holder| format!("`{}`", linter.part_name(holder)));
    let message = format!(
        "`{name}`, from {} to {}, does not touch {untouched} at rest",
        cell_text(bounds.min),
        cell_text(bounds.max())
    );
    let warning = warning(
        Lint::DetachedPart,
        message,
        "sculpt each part where it sits on the finished model, touching its parent",
    );
    let own = model.rig().joints.iter().filter(|joint| joint.part == Some(part));
    let moving = own.filter(|joint| joint.matrix(joint.rest) != glam::DAffine3::IDENTITY);
    let warning = moving.fold(warning, |warning, joint| {
        warning.with_note(joint.origin.span, format!("`{}` moves it at rest", joint.name))
    });
    let parts = [part].into_iter().chain(holder).collect();
    linter.report(
        warning,
        &model.rig().parts[part].origin,
        About { parts, ..linter.about_part(Lint::DetachedPart, part) },
    );
}
