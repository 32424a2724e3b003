//! A rope: a chain of bars on the catenary between its ends, which swings as those move and as the wind blows.

use glam::{DMat3, DQuat, DVec3};

use super::workshop::{Workshop, grid_of, key_times, turns_of, unwound};
use super::{Air, Wind, passing_ground};
use crate::animate::Place;
use crate::animate::spring::Oscillator;
use crate::base::{Choice, Diagnostic, Origin};
use crate::geometry::{Axis, Bounds, cell_at, point};
use crate::rig::{JointKind, PartId, Piece, PieceKind, Rig};
use crate::voxel::{Grid, MaterialId};

#[derive(Clone, Debug)]
pub struct Rope {
    pub part: PartId,
    pub ends: [Place; 2],
    pub radius: f64,
    /// How much longer it is than the way between its ends at rest, as a share of that.
    pub slack: f64,
    /// They alternate along it.
    pub tones: Vec<MaterialId>,
    pub origin: Origin,
}

/// Some times of a clip, and a rope's points at each, in its own part's coordinates.
type Path = (Vec<u32>, Vec<Vec<DVec3>>);

impl Rope {
    /// Its length, and points at even steps along it at rest, in its own part's coordinates.
    fn at_rest(&self, rig: &Rig, steps: impl Fn(f64, f64) -> usize) -> (f64, Vec<DVec3>) {
        let ends = self.ends.each_ref().map(|end| end.at_rest(rig));
        let length = ends[0].distance(ends[1]) * (1.0 + self.slack);
        let back = rig.rest_pose()[self.part].inverse();
        let points = catenary(ends, length, DVec3::NEG_Y, steps(length, sag(ends, length)));
        (length, points.into_iter().map(|place| back.transform_point3(place)).collect())
    }

    /// Its cells at rest, for whatever counts voxels.
    pub(crate) fn voxels(&self, rig: &Rig) -> Result<Grid, Diagnostic> {
        let (_, points) = self.at_rest(rig, |length, _| (4.0 * length) as usize + 1);
        let ball = |(step, place): (usize, DVec3)| {
            let near = Bounds::spanning(cell_at(place - self.radius), cell_at(place + self.radius)).cells();
            let inside = near.filter(move |&cell| (point(cell) + 0.5).distance(place) < self.radius);
            inside.chain([cell_at(place + 1e-6)]).map(move |cell| (cell, self.tones[step / 4 % self.tones.len()]))
        };
        grid_of(points.into_iter().enumerate().flat_map(ball))
    }

    pub(super) fn make(&self, winds: &[Wind], workshop: &mut Workshop) -> Result<(), Diagnostic> {
        /// How far the middle of a bar may be from the curve, in voxels.
        const STRAY: f64 = 0.1;
        let is_rigid = self.slack == 0.0 && self.ends[0].part == self.ends[1].part;
        let steps = |_, sag: f64| if is_rigid { 1 } else { ((sag / STRAY).sqrt().ceil() as usize).clamp(6, 32) };
        let (length, rest) = self.at_rest(&workshop.rig, steps);
        let count = rest.len() - 1;
        let paths = workshop.clips.iter().map(|&clip| (clip, self.path(clip, (length, count), winds, workshop)));
        let paths = Vec::from_iter(paths);

        let across = (2.0 * self.radius).round().max(1.0);
        let cell = 2.0 * self.radius / across;
        let cells = (length / count as f64 / cell / self.tones.len() as f64).round().clamp(1.0, 256.0)
            * self.tones.len() as f64;
        let middle = DVec3::new(across, cells, across) / 2.0;
        let is_inside = |cell: &_| (point(*cell) + 0.5 - middle).with_y(0.0).length() <= across / 2.0 - 0.1;
        let bar = Bounds::new([0; 3], cell_at(2.0 * middle)).cells().filter(is_inside);
        let bar = grid_of(bar.map(|cell| (cell, self.tones[cell[1] as usize % self.tones.len()])))?;
        // A bar never points out of the plane that the rope hangs in, so the turn about that axis comes first.
        let chord = rest[count] - rest[0];
        let axes = if chord.x.abs() > chord.z.abs() { [2, 0, 1] } else { [0, 2, 1] };
        let values = |from: DVec3, to: DVec3| {
            let (way, length) = (to - from).normalize_and_length();
            let flat = (way * (1.0 - DVec3::AXES[axes[0]])).normalize_or(DVec3::Y);
            let first = DQuat::from_axis_angle(DVec3::AXES[axes[0]], signed_angle(flat, axes[0]));
            let turns = turns_of(DMat3::from_quat(DQuat::from_rotation_arc(flat, way) * first), axes);
            let [x, y, z] = (from.midpoint(to) - middle).to_array();
            [x, y, z, turns.x, turns.y, (length + self.radius) / cell / cells]
        };
        workshop.grids[self.part] = Grid::default();
        self.hang_loads(&rest, &paths, workshop);
        for nth in 0..count {
            let piece = Piece { of: self.part, kind: PieceKind::Extra };
            let part = workshop.add_piece(piece, &(nth + 1).to_string(), bar.clone(), middle, &self.origin);
            let resting = values(rest[nth], rest[nth + 1]);
            let mut joints = Vec::from(workshop.add_slides(part, DVec3::from_slice(&resting)));
            for (axis, rest) in axes.into_iter().zip(&resting[3..5]) {
                joints.push(workshop.add_joint(part, JointKind::Rotation, Some(Axis::ALL[axis]), *rest));
            }
            joints.push(workshop.add_joint(part, JointKind::Scale, Some(Axis::Y), resting[5]));
            workshop.add_joint(part, JointKind::Scale, None, cell);
            for (clip, (times, shapes)) in &paths {
                let all = Vec::from_iter(shapes.iter().map(|shape| values(shape[nth], shape[nth + 1])));
                for (index, &joint) in joints.iter().enumerate() {
                    let own = all.iter().map(|values| values[index]);
                    let own = if index == 3 { unwound(own).collect() } else { Vec::from_iter(own) };
                    workshop.key(*clip, joint, times.iter().copied().zip(own));
                }
            }
        }
        Ok(())
    }

    /// Puts each part and socket of the rope on a hook, which goes with the nearest point of it.
    fn hang_loads(&self, rest: &[DVec3], paths: &[(usize, Path)], workshop: &mut Workshop) {
        let hook = |workshop: &mut Workshop, place: DVec3| {
            let gap = |nth: &usize| rest[*nth].distance(place);
            let nth = (0..rest.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
            let piece = Piece { of: self.part, kind: PieceKind::Extra };
            let hook = workshop.add_piece(piece, "hook", Grid::default(), rest[nth], &self.origin);
            for (axis, joint) in workshop.add_slides(hook, DVec3::ZERO).into_iter().enumerate() {
                for (clip, (times, shapes)) in paths {
                    let moves = shapes.iter().map(|shape| (shape[nth] - rest[nth])[axis]);
                    workshop.key(*clip, joint, times.iter().copied().zip(moves));
                }
            }
            hook
        };
        for load in Vec::from_iter(workshop.rig.part_ids()) {
            if workshop.rig.parts[load].parent == Some(self.part) {
                let top = workshop.grids[load].bounds().map(|own| own.middle().with_y(own.end[1] as f64));
                let place = top.unwrap_or(workshop.rig.parts[load].pivot);
                workshop.rig.parts[load].parent = Some(hook(workshop, place));
            }
        }
        for socket in 0..workshop.rig.sockets.len() {
            if workshop.rig.sockets[socket].part == self.part {
                let place = workshop.rig.sockets[socket].position;
                workshop.rig.sockets[socket].part = hook(workshop, place);
            }
        }
    }

    fn path(&self, clip: usize, (length, count): (f64, usize), winds: &[Wind], workshop: &Workshop) -> Path {
        let animation = &workshop.rig.animations[clip];
        let carriers = self.ends.each_ref().map(|end| {
            (workshop.carrier(clip, end.part.map(|part| workshop.bearer(part, end.position))), end.position)
        });
        let ends_at = |time: f64| carriers.each_ref().map(|(own, place)| own.at(time).transform_point3(*place));
        let own = workshop.carrier(clip, Some(self.part));
        let shape = |time: f64, down: DVec3| {
            let back = own.at(time).inverse();
            Vec::from_iter(catenary(ends_at(time), length, down, count).into_iter().map(|at| back.transform_point3(at)))
        };
        // Keys come closer until straight lines between them keep the ends in place.
        let strays = |times: &Vec<u32>| {
            times.windows(2).any(|pair| {
                let [from, to] = [pair[0], pair[1]].map(f64::from);
                let [a, b, between] = [from, to, from.midpoint(to)].map(|time| shape(time, DVec3::NEG_Y));
                [0, count].into_iter().any(|end| a[end].midpoint(b[end]).distance(between[end]) > 0.08)
            })
        };
        let times = [100, 50, 25].into_iter().map(|step| key_times(animation, step)).find(|times| !strays(times));
        let times = times.unwrap_or_else(|| key_times(animation, 12));

        let ends = Vec::from_iter(times.iter().map(|&time| ends_at(time.into())));
        let sag = (ends.iter().map(|&ends| sag(ends, length)).sum::<f64>() / ends.len() as f64).max(1.0);
        let frequency = (workshop.gravity() / sag).sqrt() / std::f64::consts::TAU;
        let pendulum = Oscillator::new(frequency, 0.35, &times, animation.playback.looping);
        let moves =
            Vec::from_iter(ends.windows(2).map(|pair| (pair[1][0] + pair[1][1] - pair[0][0] - pair[0][1]) / 2.0));
        let [x, z] = [0, 2].map(|axis| pendulum.offsets(&Vec::from_iter(moves.iter().map(|moved| moved[axis]))));
        let air = Air::of(winds, clip, animation);
        let headwind = passing_ground(animation) / (Air::STRONG * workshop.metre);
        let shapes = times.iter().enumerate().map(|(at, &time)| {
            let swing = (DVec3::new(x[at], 0.0, z[at]) / sag).clamp_length_max(1.0);
            shape(time.into(), (DVec3::NEG_Y + swing + air.at(time.into()) + headwind).normalize_or(DVec3::NEG_Y))
        });
        let shapes = shapes.collect();
        (times, shapes)
    }
}

/// The right-handed angle about an axis from +y to a direction.
fn signed_angle(way: DVec3, axis: usize) -> f64 {
    libm::atan2(DVec3::Y.cross(way)[axis], way.y)
}

/// About how far a rope hangs below the line between its ends.
fn sag([from, to]: [DVec3; 2], length: f64) -> f64 {
    (length * length - from.distance_squared(to)).max(0.0).sqrt() * 0.45
}

/// Points at even steps along a hanging rope. One that is too short stretches.
fn catenary([from, to]: [DVec3; 2], length: f64, down: DVec3, steps: usize) -> Vec<DVec3> {
    let shares = (0..=steps).map(|step| step as f64 / steps as f64);
    if length <= from.distance(to) + 1e-6 {
        return shares.map(|share| from.lerp(to, share)).collect();
    }
    let rise = (from - to).dot(down);
    let level = (to - from).reject_from_normalized(down);
    let span = level.length().max(1e-3);
    // With y = a·cosh(u) and x = a·u, half the change of u is the root of sinh(half) / half = ratio.
    let ratio = (length * length - rise * rise).sqrt() / span;
    let mut half = [1e-9f64, 40.0];
    for _ in 0..60 {
        let middle = half[0].midpoint(half[1]);
        half[usize::from(libm::sinh(middle) / middle > ratio)] = middle;
    }
    let scale = span / 2.0 / half[0];
    let first = libm::atanh(rise / length) - half[0];
    let place = |share: f64| {
        let along = libm::asinh(libm::sinh(first) + share * length / scale);
        from + level / span * scale * (along - first) - down * scale * (libm::cosh(along) - libm::cosh(first))
    };
    shares.map(place).collect()
}
