//! `z-fighting` between parts whose cells do not line up: at any angle or offset, at rest or in a clip.

use glam::{DAffine3, DVec3};

use super::folding_room::FoldingRoom;
use crate::analysis::contact::{Reach, Solids, near_pairs};
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::film::{Film, furthest_move};
use crate::analysis::lint::findings::{About, Cause};
use crate::analysis::lint::linter::{Linter, grid_of, warning};
use crate::analysis::lint::stage::{Stage, between};
use crate::analysis::lint::wording::cell_text;
use crate::analysis::lint::{Lint, WORK};
use crate::base::Choice;
use crate::base::limits::counted;
use crate::geometry::{Axis, Bounds, Transform, cell_at};
use crate::program::Model;
use crate::rig::{JointId, JointKind, PartId};
use crate::voxel::Color;

const MOST_PAIRS: usize = 100_000;
/// A depth buffer tells faces apart that are further than this from one plane, in voxels.
const PLANE: f64 = 0.01;
const AT_REST: Noticed = Noticed { faces: 2.0, contrast: 16, at_pins: true };
const IN_MOTION: Noticed = Noticed { faces: 6.0, contrast: 48, at_pins: false };

/// The least flicker that is noticed: on this many faces, whose colours differ by this much in some channel.
struct Noticed {
    faces: f64,
    contrast: u8,
    /// Whether it counts around a joint in the middle of its part, as well as away from any joint.
    at_pins: bool,
}

struct Parts<'a, 'b> {
    stage: &'b Stage<'a>,
    solids: &'b Solids<'a>,
}

/// A face of the first of two parts, which the other has in another colour.
struct Face {
    cell: DVec3,
    axis: usize,
    colors: [Color; 2],
}

pub(super) fn check(linter: &mut Linter) -> Option<()> {
    if linter.model.rig().joints.is_empty() {
        return Some(());
    }
    let solids = linter.solids()?;
    let stage = linter.stage().unwrap_or_else(|| Stage::still(linter.model).into());
    let all = Parts { stage: &stage, solids: &solids };
    let rest = &stage.tree.rest;
    let reaches = Vec::from_iter(stage.bounds.iter().zip(rest).map(|(bounds, at)| Some(Reach::of(&(*bounds)?, at))));
    for pair in near_pairs(&reaches, -0.25, MOST_PAIRS)? {
        let placed = Transform::default().after(between(rest, pair));
        if !placed.is_ok_and(|placed| placed.cell_map().is_some()) {
            all.check_at_rest(linter, all.finer_first(pair));
        }
    }
    stage.judge(linter, |film| {
        let sweeps =
            PartId::enumerate(&stage.bounds).map(|(part, own)| film.sweep(part, &own.filter(|_| !film.flips(part))?));
        let pairs = near_pairs(&Vec::from_iter(sweeps), -0.5, MOST_PAIRS)?.into_iter();
        let mut allowance = WORK / 4 / stage.films.len() as u64;
        let faults = pairs
            .filter(|&[a, b]| film.movers[a] != film.movers[b])
            .filter_map(|pair| all.worst_in(film, all.finer_first(pair), &mut allowance));
        Some(faults.collect()).filter(|_| allowance > 0)
    })
}

/// The axes of a part along which its faces may lie in the planes of another's.
fn shared_axes(to_other: &DAffine3) -> impl Iterator<Item = (usize, usize)> {
    (0..3).filter_map(|axis| {
        let way = to_other.matrix3.col(axis);
        let along = way.abs().max_position();
        let is_parallel = way.abs().element_sum() - way[along].abs() < 1e-4 * way[along].abs();
        let is_scaled = (way[along].abs() - 1.0).abs() > 1e-4;
        (is_parallel && (is_scaled || off_plane(to_other.translation[along]) < 5.0 * PLANE)).then_some((axis, along))
    })
}

fn off_plane(coordinate: f64) -> f64 {
    (coordinate - coordinate.round()).abs()
}

impl<'a> Parts<'a, '_> {
    /// The one with smaller cells first, or else the one with fewer.
    fn finer_first(&self, [a, b]: [PartId; 2]) -> [PartId; 2] {
        let rest = &self.stage.tree.rest;
        let rank = |part: PartId| ((rest[part].matrix3.determinant().abs() * 1e3).round(), self.solids[part].count);
        if rank(a) < rank(b) { [a, b] } else { [b, a] }
    }

    fn check_at_rest(&self, linter: &mut Linter, parts @ [own, _]: [PartId; 2]) {
        let faces = self.fighting(&self.stage.tree.rest, parts, &AT_REST);
        if (faces.len() as f64) < AT_REST.faces {
            return;
        }
        // The joint that takes one of them off the other's cells is nearest to the fault.
        let rig = self.stage.model.rig();
        let joints = self.stage.tree.paths_between(own, Some(parts[1])).concat();
        let moving =
            joints.into_iter().filter(|&joint| rig.joints[joint].matrix(rig.joints[joint].rest) != DAffine3::IDENTITY);
        let joints = Vec::from_iter(moving.max());
        let origin = joints.first().map_or(&rig.parts[own].origin, |&joint| &rig.joints[joint].origin);
        let cells = grid_of(faces.iter().map(|face| Bounds::new(cell_at(face.cell), [1; 3])));
        let about = About {
            parts: parts.into(),
            joints,
            amount: faces.len() as f64,
            causes: vec![Cause::Parts],
            ..About::cells(Some((own, cells)))
        };
        linter.report(
            warning(Lint::ZFighting, self.message(parts, &faces, ""), self.remedy(own, &faces)),
            origin,
            about,
        );
    }

    fn worst_in(&self, film: &Film<'a>, parts @ [own, other]: [PartId; 2], allowance: &mut u64) -> Option<Fault<'a>> {
        let stage = self.stage;
        let [own_box, other_box] = [stage.bounds[own]?, stage.bounds[other]?];
        let at_rest = between(&stage.tree.rest, parts);
        let mut last = at_rest;
        let mut worst = None::<(f64, Vec<Face>)>;
        for (frame, (time, pose)) in film.frames.iter().enumerate() {
            if !Reach::of(&own_box, &pose[own]).meets(&Reach::of(&other_box, &pose[other]), -0.5) {
                continue;
            }
            let to_other = between(pose, parts);
            // Faces that cross each other's plane are in it only for an instant.
            let next = film.frames.get(frame + 1).map(|(_, pose)| between(pose, parts));
            let lasts = |(axis, along): (usize, usize)| {
                next.is_none_or(|next| {
                    (next.translation[along] - to_other.translation[along]).abs() < PLANE
                        && next.matrix3.col(axis).abs_diff_eq(to_other.matrix3.col(axis), 1e-4)
                })
            };
            let lasting = Vec::from_iter(shared_axes(&to_other).filter(|&axes| lasts(axes)).map(|(axis, _)| axis));
            if lasting.is_empty() || furthest_move(&own_box, &last, &to_other) < stage.unit || *allowance == 0 {
                continue;
            }
            last = to_other;
            *allowance = allowance.saturating_sub(4 * self.solids[own].work());
            let mut faces = self.fighting(pose, parts, &IN_MOTION);
            faces.retain(|face| lasting.contains(&face.axis));
            if worst.as_ref().is_none_or(|(_, most)| faces.len() > most.len()) {
                worst = Some((*time, faces));
            }
        }
        // The wedge at a hinge grows past its room as it bends, and is hard to see there.
        let joints = stage.tree.paths_between(own, Some(other));
        let is_hinge = |joint: &JointId| film.rig.joints[*joint].kind == JointKind::Rotation;
        let are_hinged =
            [[own, other], [other, own]].iter().any(|&[part, above]| film.rig.parts[part].parent == Some(above))
                && joints.iter().flatten().all(is_hinge);
        let least = IN_MOTION.faces * stage.unit * if are_hinged { 3.0 } else { 1.0 };
        let (time_ms, faces) = worst.filter(|(_, faces)| faces.len() as f64 >= least)?;
        let strayed = |to_other: &DAffine3| {
            to_other.transform_point3(faces[0].cell).distance(at_rest.transform_point3(faces[0].cell))
        };
        Some(Fault {
            lint: Lint::ZFighting,
            parts: parts.into(),
            amount: faces.len() as f64,
            time_ms,
            message: self.message(parts, &faces, &format!(" at {time_ms} ms of `{}`", film.animation.name)),
            remedy: format!("{}; or move {{joint}} less", self.remedy(own, &faces)),
            culprit: film.culprit(&stage.tree, (own, Some(other)), time_ms, strayed),
            marks: (own, faces.iter().map(|face| face.cell).collect()),
        })
    }

    /// The visible faces that two parts share in different colours.
    fn fighting(&self, pose: &[DAffine3], parts: [PartId; 2], noticed: &Noticed) -> Vec<Face> {
        let to_other = between(pose, parts);
        let axes = Vec::from_iter(shared_axes(&to_other));
        if axes.is_empty() || parts.iter().any(|&part| Model::is_hidden_by(&pose[part])) {
            return Vec::new();
        }
        let [own, other] = parts.map(|part| &self.solids[part]);
        // Any limbs of one width share a small wedge of their sides where they bend.
        let joints = self.stage.tree.paths_between(parts[0], Some(parts[1])).concat();
        let rooms = Vec::from_iter(joints.into_iter().filter_map(|joint| FoldingRoom::around(self.stage, joint)));
        let wedges = Vec::from_iter(
            rooms
                .iter()
                .filter(|room| room.is_at_end || !noticed.at_pins)
                .map(|room| room.posed(self.stage, pose, parts)),
        );
        let color = |part: PartId, at: DVec3| {
            Some(self.stage.model.palette()[self.stage.model.grids()[part].get(cell_at(at))?].color)
        };
        let fight = |cell: DVec3, (axis, along): (usize, usize), sign: f64| {
            let outward = DVec3::AXES[axis] * sign;
            let [inside, face, outside] = [0.4, 0.5, 0.6].map(|out| to_other.transform_point3(cell + outward * out));
            (!own.holds(cell + outward) && off_plane(face[along]) < PLANE && !other.holds(outside)).then_some(())?;
            let colors = [color(parts[0], cell)?, color(parts[1], inside)?];
            let differ = (0..3).any(|channel| colors[0].0[channel].abs_diff(colors[1].0[channel]) >= noticed.contrast);
            let is_seen = || self.is_open(pose, pose[parts[0]].transform_point3(cell + outward * 0.75));
            (differ && !wedges.iter().any(|holds| holds(cell)) && is_seen()).then_some(Face { cell, axis, colors })
        };
        let sides = Vec::from_iter(axes.into_iter().flat_map(|axes| [(axes, -1.0), (axes, 1.0)]));
        let cells = own.surface_in(other, &to_other);
        cells.flat_map(|cell| sides.iter().filter_map(move |&(axes, sign)| fight(cell, axes, sign))).collect()
    }

    /// Whether a point of the model is in no part, and not just under the ground.
    fn is_open(&self, pose: &[DAffine3], at: DVec3) -> bool {
        let point = Reach { low: at, high: at };
        let covers = |(part, bounds): (PartId, &Option<Bounds>)| {
            bounds.is_some_and(|bounds| Reach::of(&bounds, &pose[part]).meets(&point, 0.0))
                && self.solids[part].holds(pose[part].inverse().transform_point3(at))
        };
        !(-0.5..0.0).contains(&at.y) && !PartId::enumerate(&self.stage.bounds).any(covers)
    }

    fn message(&self, parts: [PartId; 2], faces: &[Face], when: &str) -> String {
        let [own, other] = parts.map(|part| &self.stage.model.rig().parts[part].name);
        let Face { cell, colors: [color, other_color], .. } = faces[0];
        format!(
            "`{own}` and `{other}` will flicker on {} that they share{when}, such as at {}, where one is {color} and the other {other_color}",
            counted(faces.len(), "visible face"),
            cell_text(cell_at(cell))
        )
    }

    fn remedy(&self, part: PartId, faces: &[Face]) -> String {
        let axes = Axis::ALL.iter().filter(|axis| faces.iter().any(|face| face.axis == axis.index()));
        let axes = Vec::from_iter(axes.map(|axis| axis.word())).join(" and ");
        let name = &self.stage.model.rig().parts[part].name;
        format!("make one of them thinner along {axes}, or give a joint of `{name}` an `offset` of 0.05 that way")
    }
}
