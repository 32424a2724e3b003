//! `passes-through`: in a clip, a part goes visibly into another where it was not at rest.
//!
//! The measure is penetration depth: the least move that would bring the two apart. Deeper than a voxel is a fault, with
//! these exceptions:
//!
//! - cells that were inside at rest, or are in a joint's `FoldingRoom`;
//! - `is_in_sleeve`: a rod that slides in its housing, unless it pokes out of the far side;
//! - `uncovered`: an overlap that a third part hides;
//! - `lies_against`: a limb on the body, which may sink one voxel more.

use std::cell::OnceCell;

use glam::{DAffine3, DVec3};

use super::folding_room::FoldingRoom;
use super::poking::protrusion;
use crate::analysis::contact::{Placing, Reach, Solid, Solids, cell_size, near_pairs};
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::film::{Film, furthest_move};
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::{Stage, between};
use crate::analysis::lint::{Lint, WORK};
use crate::base::Order;
use crate::geometry::{Bounds, point};
use crate::program::Model;
use crate::rig::PartId;

const MOST_PAIRS: usize = 100_000;
/// The most faults in one clip that are measured in full.
const MOST_MEASURED: usize = 200;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let Some(stage) = linter.stage().filter(|_| linter.model.grids().len() > 1) else { return Some(()) };
    let solids = linter.solids()?;
    stage.judge(linter, |film| {
        let sweeps = PartId::enumerate(&stage.bounds)
            .map(|(part, bounds)| film.sweep(part, &bounds.filter(|_| !film.flips(part))?));
        let mut faults = Vec::new();
        let mut allowance = WORK / 4 / stage.films.len() as u64;
        for pair in near_pairs(&sweeps.collect::<Vec<_>>(), -0.5, MOST_PAIRS)? {
            if film.movers[pair[0]] != film.movers[pair[1]] && faults.len() < MOST_MEASURED {
                let parts = stage.smaller_first(pair, |part| solids[part].count);
                faults.extend(Pair::new(&stage, &solids, parts).worst_in(film, &mut allowance)?);
            }
        }
        Some(faults)
    })
}

/// Two parts, of which the first has fewer voxels. Points are in the first one's space unless it says otherwise.
struct Pair<'a, 'b> {
    stage: &'b Stage<'a>,
    solids: &'b Solids<'a>,
    parts: [PartId; 2],
    at_rest: DAffine3,
    touch_at_rest: OnceCell<bool>,
    rooms: Vec<FoldingRoom>,
}

impl<'a, 'b> Pair<'a, 'b> {
    fn new(stage: &'b Stage<'a>, solids: &'b Solids<'a>, parts: [PartId; 2]) -> Self {
        let joints = stage.tree.paths_between(parts[0], Some(parts[1])).concat();
        let rooms = joints.into_iter().filter_map(|joint| FoldingRoom::around(stage, joint));
        let rooms = rooms.filter(|room| parts.iter().all(|&part| room.concerns(stage, part))).collect();
        Self { stage, solids, parts, at_rest: between(&stage.tree.rest, parts), touch_at_rest: OnceCell::new(), rooms }
    }

    fn solids(&self) -> [&'b Solid; 2] {
        self.parts.map(|part| &self.solids[part])
    }

    fn touch_at_rest(&self) -> bool {
        *self.touch_at_rest.get_or_init(|| self.touches_at_rest(self.parts[1]))
    }

    fn touches_at_rest(&self, other: PartId) -> bool {
        let placing = Placing::of(&self.stage.tree.rest, [self.parts[0], other]);
        self.solids[self.parts[0]].touch(&self.solids[other], &placing, 0.5, None).is_some()
    }

    /// The fault at its worst, if there is one. `None` if the allowance runs out.
    fn worst_in(&self, film: &Film<'a>, allowance: &mut u64) -> Option<Option<Fault<'a>>> {
        const MOST_CANDIDATES: usize = 6;
        let mut candidates = self.intrusions(film, allowance)?;
        candidates.order_by_key(|(_, cells)| std::cmp::Reverse(cells.len()));
        let measured = candidates.into_iter().take(MOST_CANDIDATES);
        let measured =
            measured.filter_map(|(frame, cells)| Some((self.faulty_depth(film, frame, &cells)?, frame, cells)));
        let worst = measured.reduce(|a, b| if b.0 > a.0 { b } else { a });
        Some(worst.map(|(depth, frame, cells)| self.fault(film, frame, depth, cells)).or_else(|| self.poke(film)))
    }

    /// A rod that slides so far into its housing that it comes out behind.
    fn poke(&self, film: &Film<'a>) -> Option<Fault<'a>> {
        let [own_box, other_box] = [self.stage.bounds[self.parts[0]]?, self.stage.bounds[self.parts[1]]?];
        let slid = film.frames.iter().filter_map(|(time, pose)| {
            let to_other = between(pose, self.parts);
            let slide = to_other.translation - self.at_rest.translation;
            let only_slides = slide.length() > 1.0 && to_other.matrix3.abs_diff_eq(self.at_rest.matrix3, 1e-3);
            (only_slides && self.is_in_sleeve(&to_other, [&own_box, &other_box])).then_some((slide, *time, pose))
        });
        let slid = Vec::from_iter(slid);
        let way = slid.first()?.0;
        let furthest =
            |sign: f64| slid.iter().rev().max_by(|a, b| (sign * a.0.dot(way)).total_cmp(&(sign * b.0.dot(way))));
        let orders = [self.parts, [self.parts[1], self.parts[0]]];
        let mut tried =
            [1.0, -1.0].into_iter().filter_map(furthest).flat_map(|frame| orders.map(|parts| (frame, parts)));
        tried.find_map(|(&(_, time_ms, pose), parts @ [rod, housing])| {
            let [then, now] = [&self.stage.tree.rest, pose].map(|pose| between(pose, parts));
            let (length, tip) = protrusion(&self.solids[rod], &self.solids[housing], [&then, &now])?;
            (length > self.stage.unit && self.uncovered(pose, rod, &tip) > 0).then_some(())?;
            let slide = |to_housing: &DAffine3| to_housing.translation.distance(then.translation);
            let [rod_name, housing_name] = parts.map(|part| self.stage.name(part));
            let when = format!("at {time_ms} ms of `{}`", film.animation.name);
            Some(Fault {
                lint: Lint::PassesThrough,
                parts: parts.into(),
                amount: length,
                time_ms,
                message: format!(
                    "`{rod_name}` pokes {length:.0} voxels out of the far side of `{housing_name}` {when}"
                ),
                remedy: "move {joint} less there, or make it shorter".into(),
                culprit: film.culprit(&self.stage.tree, (rod, Some(housing)), time_ms, slide),
                marks: (rod, tip),
            })
        })
    }

    /// The frames in which some cells intrude, with those cells. A frame that is like the last is left out.
    fn intrusions(&self, film: &Film, allowance: &mut u64) -> Option<Vec<(usize, Vec<DVec3>)>> {
        let [own, other] = self.solids();
        let mut found = Vec::new();
        let [Some(own_box), Some(other_box)] = self.parts.map(|part| self.stage.bounds[part]) else {
            return Some(found);
        };
        let mut last = self.at_rest;
        for (frame, (_, pose)) in film.frames.iter().enumerate() {
            let meet =
                Reach::of(&own_box, &pose[self.parts[0]]).meets(&Reach::of(&other_box, &pose[self.parts[1]]), -0.5);
            if !meet || self.parts.iter().any(|&part| Model::is_hidden_by(&pose[part])) {
                continue;
            }
            let to_other = between(pose, self.parts);
            let moved = |from: &DAffine3| furthest_move(&own_box, from, &to_other) / self.stage.unit;
            if moved(&self.at_rest) > 1.0 && moved(&last) > 0.5 && !self.is_in_sleeve(&to_other, [&own_box, &other_box])
            {
                let cells = self.intruding(pose, &to_other, own.surface_in(other, &to_other));
                *allowance = allowance.checked_sub(4 * own.work() + 8 * cells.len() as u64)?;
                found.extend((!cells.is_empty()).then_some((frame, cells)));
                last = to_other;
            }
        }
        Some(found)
    }

    /// The depth of some intruding cells, if that is a fault.
    fn faulty_depth(&self, film: &Film, frame: usize, cells: &[DVec3]) -> Option<f64> {
        let pose = &film.frames[frame].1;
        let uncovered = self.uncovered(pose, self.parts[0], cells);
        if uncovered < 2 || 4 * uncovered <= cells.len() {
            return None;
        }
        let allowed = self.stage.unit + f64::from(u8::from(self.lies_against(cells)));
        let is_faulty = |depth: &f64| *depth > allowed;
        // Thin things are never deep in each other, even as one cuts right through the other.
        let across = || Some(self.depth(pose, cells, Some(self.way_through(film, frame, cells)?)));
        Some(self.depth(pose, cells, None)).filter(is_faulty).or_else(|| across().filter(is_faulty))
    }

    /// The way that some cells are going through the other part, if they have come from afar or from rest, and go on far.
    fn way_through(&self, film: &Film, frame: usize, cells: &[DVec3]) -> Option<DVec3> {
        const FRAMES: usize = 8;
        let middle = cells.iter().sum::<DVec3>() / cells.len() as f64;
        let at = |frame: usize| between(&film.frames[frame].1, self.parts).transform_point3(middle);
        let is_afar = |offset: &DVec3| offset.length() > 3.0 * self.stage.unit;
        let came = (0..frame).rev().take(FRAMES).map(|earlier| at(frame) - at(earlier)).find(is_afar);
        let from_rest = || Some(at(frame) - self.at_rest.transform_point3(middle)).filter(|way| way.length() > 0.5);
        let came = came.or_else(from_rest)?.normalize();
        let goes =
            (frame + 1..film.frames.len()).take(FRAMES).map(|later| at(later) - at(frame)).find(is_afar)?.normalize();
        (came.dot(goes) > 0.7).then(|| {
            (between(&film.frames[frame].1, self.parts).matrix3.transpose() * (came + goes)).normalize_or_zero()
        })
    }

    /// Of some cells that are inside the other part, those that have no right to be.
    fn intruding(&self, pose: &[DAffine3], to_other: &DAffine3, inside: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
        let mut inside = inside.peekable();
        if inside.peek().is_none() {
            return Vec::new();
        }
        let [own, other] = self.solids();
        let back_to_rest = self.at_rest.inverse() * *to_other;
        let rooms: Vec<_> = self.rooms.iter().map(|room| room.posed(self.stage, pose, self.parts)).collect();
        let is_new = |&cell: &DVec3| {
            !other.holds(self.at_rest.transform_point3(cell))
                && !own.holds(back_to_rest.transform_point3(cell))
                && !rooms.iter().any(|excuses| excuses(cell))
        };
        inside.filter(is_new).collect()
    }

    /// Whether one of the two is long, touches the other at rest, and has only slid along its length since.
    fn is_in_sleeve(&self, to_other: &DAffine3, boxes: [&Bounds; 2]) -> bool {
        let slide = to_other.transform_point3(boxes[0].middle()) - self.at_rest.transform_point3(boxes[0].middle());
        let is_rod = |bounds: &Bounds, way: DVec3| {
            let size = point(bounds.size());
            let way = way.normalize_or_zero().abs();
            let thinnest = (0..3).filter(|&axis| way[axis] < 0.6).map(|axis| size[axis]).fold(f64::INFINITY, f64::min);
            size.dot(way) >= 1.5 * thinnest && slide.length() < size.dot(way)
        };
        let [own, other] = self.solids();
        // The larger of the two is the rod only if its tip is what goes in, and not its side.
        let is_tip = || other.count < 4 * own.count && is_rod(boxes[1], slide);
        to_other.matrix3.abs_diff_eq(self.at_rest.matrix3, 0.05)
            && (is_rod(boxes[0], self.at_rest.matrix3.transpose() * slide) || is_tip())
            && self.touch_at_rest()
    }

    /// How many whole voxels the first part must be moved, in the best direction, to bring these cells' region clear.
    /// With `across`, only directions across that one count.
    fn depth(&self, pose: &[DAffine3], cells: &[DVec3], across: Option<DVec3>) -> f64 {
        const DEPTHS: [f64; 9] = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0];
        let [own, other] = self.solids();
        let to_other = between(pose, self.parts);
        let region = cells.iter().map(|&cell| Reach { low: cell, high: cell }).reduce(Reach::union);
        let neighbours = self.neighbours(pose, region);
        let ways = (0..27).map(|nth| DVec3::new(f64::from(nth % 3), f64::from(nth / 3 % 3), f64::from(nth / 9)) - 1.0);
        let clears = |shift: DVec3| {
            let shifted = to_other * DAffine3::from_translation(shift);
            // Moving a rod along its length brings these cells out, and takes others in.
            let is_close = |cell: &DVec3| {
                region.is_some_and(|region| region.meets(&Reach { low: *cell, high: *cell }, shift.length()))
            };
            let was_out = |cell: &DVec3| !other.holds(to_other.transform_point3(*cell));
            let is_in_neighbour = |cell: DVec3| {
                neighbours.iter().any(|(solid, to_solid)| solid.holds(to_solid.transform_point3(cell + shift)))
            };
            cells.iter().all(|&cell| !other.holds(shifted.transform_point3(cell)))
                && 2 * cells.iter().filter(|&&cell| is_in_neighbour(cell)).count() <= cells.len()
                && self
                    .intruding(pose, &to_other, own.surface_in(other, &shifted).filter(is_close).filter(was_out))
                    .len()
                    * 4
                    <= cells.len()
        };
        let ways =
            ways.filter_map(|way| across.map_or(way, |across| way.reject_from_normalized(across)).try_normalize());
        let is_enough = |depth: &f64| ways.clone().any(|way| clears(way * depth / cell_size(&pose[self.parts[0]])));
        DEPTHS.into_iter().find(is_enough).unwrap_or(DEPTHS[DEPTHS.len() - 1])
    }

    /// The parts that form one body with the other part in this pose, each with the matrix into its space.
    fn neighbours(&self, pose: &[DAffine3], region: Option<Reach>) -> Vec<(&'b Solid, DAffine3)> {
        /// As far as a part is ever moved to bring it clear.
        const MARGIN: f64 = 24.0;
        let [own, _] = self.parts;
        let is_near = |part: &PartId| {
            let reach = self.stage.bounds[*part].map(|bounds| Reach::of(&bounds, &between(pose, [*part, own])));
            reach.zip(region).is_some_and(|(reach, region)| reach.meets(&region, MARGIN))
        };
        let parts = self.stage.tree.rig.part_ids().filter(is_near).filter(|&part| self.is_of_other_s_body(pose, part));
        parts.map(|part| (&self.solids[part], between(pose, [own, part]))).collect()
    }

    /// Whether a third part keeps its place on the other part, or is a large one that is jointed to it.
    fn is_of_other_s_body(&self, pose: &[DAffine3], part: PartId) -> bool {
        let stage = self.stage;
        let [own, other] = self.parts;
        let is_as_at_rest = |beside: PartId| {
            let [then, now] = [&stage.tree.rest, pose].map(|pose| between(pose, [part, beside]));
            stage.bounds[part].is_some_and(|bounds| furthest_move(&bounds, &then, &now) <= stage.unit)
        };
        let parent = |part: PartId| stage.model.rig().parts[part].parent;
        let is_jointed = (parent(part) == Some(other) || parent(other) == Some(part))
            && self.solids[part].count > 4 * self.solids[own].count;
        part != other && !stage.tree.carries(own, part) && (is_jointed || is_as_at_rest(other)) && !is_as_at_rest(own)
    }

    /// Whether the first part touches the other at rest, and most of it is still outside.
    fn lies_against(&self, cells: &[DVec3]) -> bool {
        let is_mostly_outside = 3 * cells.len() < self.solids[self.parts[0]].count as usize;
        is_mostly_outside && !self.is_cutting(cells) && self.touch_at_rest()
    }

    /// Whether a blade or a slab goes in along a good length. It is so thin that it could sink all the way in.
    fn is_cutting(&self, cells: &[DVec3]) -> bool {
        let is_thin = self.stage.bounds[self.parts[0]].is_some_and(|bounds| point(bounds.size()).min_element() <= 2.0);
        is_thin && cells.iter().any(|cell| cell.distance(cells[0]) > 4.0 * self.stage.unit)
    }

    /// How many of some cells of a part no third part hides. More of the body that it has run into hides nothing.
    fn uncovered(&self, pose: &[DAffine3], owner: PartId, cells: &[DVec3]) -> usize {
        let mut points: Vec<_> = cells.iter().map(|&cell| pose[owner].transform_point3(cell)).collect();
        let Some(region) = points.iter().map(|&at| Reach { low: at, high: at }).reduce(Reach::union) else {
            return 0;
        };
        for (part, bounds) in PartId::enumerate(self.stage.bounds.iter()).filter(|(part, _)| !self.parts.contains(part))
        {
            if bounds.is_some_and(|bounds| Reach::of(&bounds, &pose[part]).meets(&region, 0.0))
                && (!self.is_of_other_s_body(pose, part) || self.touches_at_rest(part))
            {
                let to_part = pose[part].inverse();
                points.retain(|&at| !self.solids[part].holds(to_part.transform_point3(at)));
            }
        }
        points.len()
    }

    fn fault(&self, film: &Film<'a>, frame: usize, depth: f64, cells: Vec<DVec3>) -> Fault<'a> {
        let (time_ms, ref pose) = film.frames[frame];
        let [own, other] = self.solids();
        let now = between(pose, self.parts);
        let middle = cells.iter().sum::<DVec3>() / cells.len() as f64;
        let count_inside = |to_other: &DAffine3| {
            own.surface_in(other, to_other).filter(|&cell| !other.holds(self.at_rest.transform_point3(cell))).count()
        };
        let inside_now = count_inside(&now);
        // Of two joints that would each clear it, the one that has carried it further is to blame.
        let badness = |to_other: &DAffine3| {
            let inside = cells.iter().filter(|&&cell| other.holds(to_other.transform_point3(cell))).count();
            let moved = to_other.transform_point3(middle).distance(now.transform_point3(middle));
            // Turning a wheel takes these cells out, but brings as many others in.
            let is_no_better = !to_other.abs_diff_eq(now, 1e-6) && 10 * count_inside(to_other) >= 7 * inside_now;
            inside as f64 / cells.len() as f64 - 0.5 * moved / (moved + 4.0) + f64::from(u8::from(is_no_better))
        };
        let culprit = film.culprit(&self.stage.tree, (self.parts[0], Some(self.parts[1])), time_ms, badness);
        let moves_own = culprit
            .as_ref()
            .and_then(|culprit| culprit.joint.part)
            .is_none_or(|part| self.stage.tree.carries(part, self.parts[0]));
        let [mover, victim] =
            if moves_own { self.parts } else { [self.parts[1], self.parts[0]] }.map(|part| self.stage.name(part));
        Fault {
            lint: Lint::PassesThrough,
            parts: self.parts.into(),
            amount: depth + cells.len() as f64 / (own.count + 1) as f64,
            time_ms,
            message: format!(
                "`{mover}` goes about {depth} voxels into `{victim}` at {time_ms} ms of `{}`",
                film.animation.name
            ),
            remedy: "move {joint} less there, or the other way; or sculpt the two with room to pass".into(),
            culprit,
            marks: (self.parts[0], cells),
        }
    }
}
