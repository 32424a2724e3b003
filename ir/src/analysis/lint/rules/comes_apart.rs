//! `comes-apart`: in a clip, a linkage opens, or a gap shows between a part and the one that it hangs from.

use glam::DAffine3;

use super::joins::{By, Join};
use crate::analysis::contact::{Placing, Reach, Solids, near_pairs};
use crate::analysis::lint::Lint;
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::film::Film;
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::{Stage, between};
use crate::analysis::lint::wording::{point_text, short};
use crate::base::Order;
use crate::program::Model;
use crate::rig::PartId;

const MOST_PAIRS: usize = 50_000;
/// The narrowest gap that can be seen through, in voxels.
const LEAST_GAP: f64 = 0.75;
/// How far a pivot or a socket may leave the part that held it, in voxels.
const MOST_STRAY: f64 = 1.0;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let Some(stage) = linter.stage().filter(|_| linter.model.grids().len() > 1) else { return Some(()) };
    let solids = linter.solids()?;
    let detached = std::mem::take(&mut linter.detached);
    let reaches: Vec<_> =
        stage.bounds.iter().zip(&stage.tree.rest).map(|(bounds, rest)| Some(Reach::of(&(*bounds)?, rest))).collect();
    let moves = |[a, b]: &[PartId; 2]| stage.films.iter().any(|film| film.movers[*a] != film.movers[*b]);
    let pairs = near_pairs(&reaches, 1.0, MOST_PAIRS)?.into_iter().filter(moves);
    let joins: Vec<_> = pairs.filter_map(|pair| Join::between(&stage, &solids, pair)).collect();
    stage.judge(linter, |film| {
        let is_judged = |&&Join { parts: [a, b], ref by }: &&Join| {
            let is_reported = matches!(by, By::Joint)
                && detached.contains(&(film.index, if stage.tree.carries(a, b) { b } else { a }));
            film.movers[a] != film.movers[b]
                && !film.flips(a)
                && !film.flips(b)
                && !is_reported
                && !is_let_go(film, [a, b])
        };
        Some(joins.iter().filter(is_judged).filter_map(|join| join.worst_in(&stage, &solids, film)).collect())
    })
}

/// Whether a pin between the two holds for only a part of the clip, so that they are meant to part.
fn is_let_go(film: &Film, [a, b]: [PartId; 2]) -> bool {
    let is_near = |end: PartId, part: PartId| film.movers[end] == film.movers[part];
    let mut released = film.animation.released.iter();
    released.any(|&[own, other]| is_near(own, a) && is_near(other, b) || is_near(own, b) && is_near(other, a))
}

impl<'a> Join<'a> {
    fn worst_in(&self, stage: &Stage<'a>, solids: &Solids, film: &Film<'a>) -> Option<Fault<'a>> {
        const MOST_MEASURED: usize = 4;
        let [own, other] = self.parts.map(|part| &solids[part]);
        let resting = Placing::of(&stage.tree.rest, self.parts);
        let at_rest = resting.to_other;
        let first = if let By::Holding(at, _) = self.by { at } else { own.touch(other, &resting, 0.1, None)? };
        let strayed = |to_other: &DAffine3| to_other.transform_point3(first).distance(at_rest.transform_point3(first));
        let mut parted = Vec::new();
        let mut likely = first;
        for (time, pose) in
            film.frames.iter().filter(|(_, pose)| !self.parts.iter().any(|&part| Model::is_hidden_by(&pose[part])))
        {
            let placing = Placing::of(pose, self.parts);
            let still_touching = match self.by {
                By::Holding(at, _) => other.distance_from(&placing, at, MOST_STRAY * stage.unit).map(|_| at),
                _ => own.touch(other, &placing, LEAST_GAP, Some(likely)),
            };
            still_touching.map_or_else(|| parted.push((strayed(&placing.to_other), *time, pose)), |cell| likely = cell);
        }
        parted.order_by(|a, b| b.0.total_cmp(&a.0));
        let measure = |&(_, time, pose): &(f64, f64, &'_ Vec<DAffine3>)| {
            let placing = Placing::of(pose, self.parts);
            let (gap, cell) = match self.by {
                By::Holding(at, _) => {
                    (other.distance_from(&placing, at, 48.0).unwrap_or_else(|| own.gap(other, &placing).0), at)
                }
                _ => own.gap(other, &placing),
            };
            (!matches!(self.by, By::Joint) || !self.is_bridged(stage, solids, pose)).then_some((
                gap.max(LEAST_GAP),
                time,
                cell,
            ))
        };
        let spread = parted.iter().step_by(parted.len().div_ceil(MOST_MEASURED).max(1));
        let (gap, time_ms, cell) = spread.filter_map(measure).reduce(|a, b| if b.0 > a.0 { b } else { a })?;
        let culprit = film.culprit(&stage.tree, (self.parts[0], Some(self.parts[1])), time_ms, strayed);
        let [a, b] = self.parts.map(|part| stage.name(part));
        let when = format!("at {time_ms} ms of `{}`", film.animation.name);
        let pin = "keep them together with `add-pin`, or move {joint} less";
        let (message, remedy) = match self.by {
            By::Holding(_, socket) => {
                let point = socket.map_or("its pivot".into(), |socket| format!("its socket `{socket}`"));
                (
                    format!("`{a}` and `{b}` come apart by {} voxels {when}: at rest `{b}` holds {point}", short(gap)),
                    pin.into(),
                )
            }
            By::SharedCells => (
                format!("`{a}` and `{b}` come apart by {} voxels {when}: at rest they share cells", short(gap)),
                pin.into(),
            ),
            By::Joint => {
                let pivot = culprit
                    .as_ref()
                    .map(|culprit| format!(", now {},", point_text(culprit.joint.pivot)))
                    .unwrap_or_default();
                let remedy = format!(
                    "put the pivot of {{joint}}{pivot} where the two meet; or overlap them more, or move it less"
                );
                (format!("a gap of {} voxels opens between `{a}` and `{b}` {when}", short(gap)), remedy)
            }
        };
        let around = own
            .surface_near(other, &at_rest)
            .filter(|near| near.distance(first) < 2.5)
            .chain([cell].into_iter().filter(|&cell| own.holds(cell)));
        let marks = (self.parts[0], around.collect());
        Some(Fault {
            lint: Lint::ComesApart,
            parts: self.parts.into(),
            amount: gap,
            time_ms,
            message,
            remedy,
            culprit,
            marks,
        })
    }

    /// Whether a third part fills some of the gap, as a ram does under a platform.
    fn is_bridged(&self, stage: &Stage, solids: &Solids, pose: &[DAffine3]) -> bool {
        let [own, other] = self.parts.map(|part| &solids[part]);
        let at_rest = between(&stage.tree.rest, self.parts);
        let touching = own
            .surface_near(other, &at_rest)
            .filter(|&cell| other.distance(at_rest.transform_point3(cell), 0.6).is_some());
        let [here, there] = [pose[self.parts[0]], pose[self.parts[1]] * at_rest];
        let gap: Vec<_> =
            touching.map(|cell| here.transform_point3(cell).midpoint(there.transform_point3(cell))).collect();
        let Some(region) = gap.iter().map(|&at| Reach { low: at, high: at }).reduce(Reach::union) else { return false };
        let is_near = |&part: &PartId| {
            !self.parts.contains(&part)
                && stage.bounds[part].is_some_and(|own| Reach::of(&own, &pose[part]).meets(&region, 0.0))
        };
        let fills = |part: PartId| {
            let to_part = pose[part].inverse();
            gap.iter().any(|&at| solids[part].holds(to_part.transform_point3(at)))
        };
        stage.tree.rig.part_ids().filter(is_near).any(fills)
    }
}
