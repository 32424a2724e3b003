//! Decides whether a changed clip has a fault that shows, by posing every voxel and comparing with the sound clip.
//! It shares nothing with the lints, and has the one advantage of knowing what was meant.

use std::collections::{BTreeMap, HashMap, HashSet};

use vxs_ir::{Cell, DAffine3, DVec3, JointKind, Model, PartId, Rig};

/// The moments at which voxels are posed.
const MOMENTS: u32 = 24;
const FRAME_MS: f64 = 1000.0 / 60.0;

pub(crate) struct Judge<'a> {
    sound: &'a Model,
    /// The middles of each part's voxels.
    voxels: Vec<Vec<DVec3>>,
    /// Each two parts that share a face or a cell at rest.
    joined: Vec<[PartId; 2]>,
    of_sound_clips: HashMap<usize, Sight>,
}

/// What is seen in one clip.
#[derive(Default)]
struct Sight {
    lowest: f64,
    /// For each two parts, the most cells that they share, away from every pivot.
    overlaps: BTreeMap<[PartId; 2], usize>,
    /// The joined parts that at some moment have a clear cell between them.
    parted: HashSet<[PartId; 2]>,
    /// The furthest that a corner of a part is, in one frame at 60 a second, from midway between the frames around it.
    twitch: f64,
    /// For each part, how far its sole wanders on the ground while it is down.
    skids: Vec<f64>,
}

fn cell(point: DVec3) -> Cell {
    point.floor().to_array().map(|part| part as i64)
}

fn around(at: Cell, reach: i64) -> impl Iterator<Item = Cell> {
    vxs_ir::Bounds::new(at.map(|part| part - reach), [2 * reach + 1; 3]).cells()
}

impl<'a> Judge<'a> {
    pub(crate) fn new(sound: &'a Model) -> Self {
        let middles = |grid: &vxs_ir::Grid| {
            grid.voxels().into_iter().map(|(cell, _)| DVec3::from_array(cell.map(|part| part as f64 + 0.5))).collect()
        };
        let mut judge = Self {
            sound,
            voxels: sound.grids().iter().map(middles).collect(),
            joined: Vec::new(),
            of_sound_clips: HashMap::new(),
        };
        let rig = sound.rig();
        let count = sound.grids().len();
        let rest = rig.rest_pose();
        let pairs = pairs(count);
        let is_joined = |&[a, b]: &[PartId; 2]| {
            let is_family = rig.parts[a].parent == Some(b) || rig.parts[b].parent == Some(a);
            if is_family {
                judge.is_within(&rest, [a, b], 1)
            } else {
                judge.shared(&rest, [a, b]).count() >= 4 && !related(rig, a, b)
            }
        };
        judge.joined = pairs.filter(is_joined).collect();
        judge
    }

    /// What is plainly worse in a clip of this rig than in the sound one, if anything is.
    pub(crate) fn fault_in(&mut self, rig: &Rig, clip: usize) -> Option<String> {
        if !self.of_sound_clips.contains_key(&clip) {
            self.of_sound_clips.insert(clip, self.watch(self.sound.rig(), clip));
        }
        let sound = &self.of_sound_clips[&clip];
        let seen = self.watch(rig, clip);
        let name = |part: PartId| &rig.parts[part].name;
        let is_deep = |(&[a, b], &count): (&[PartId; 2], &usize)| {
            let before = sound.overlaps.get(&[a, b]).copied().unwrap_or(0);
            let smaller = self.voxels[a].len().min(self.voxels[b].len());
            (count >= 2 * before + 8 && count >= before + smaller / 4)
                .then(|| format!("{count} cells of {} are in {}", name(a), name(b)))
        };
        let parted = self.joined.iter().find(|pair| seen.parted.contains(*pair) && !sound.parted.contains(*pair));
        let skid =
            (0..seen.skids.len()).find(|&part| seen.skids[part] > sound.skids[part] + 3.0 && sound.skids[part] >= 0.0);
        (seen.lowest < sound.lowest.min(0.5) - 2.0 && sound.lowest < 1.0)
            .then(|| "it sinks".to_owned())
            .or_else(|| seen.overlaps.iter().find_map(is_deep))
            .or_else(|| parted.map(|&[a, b]| format!("{} leaves {}", name(a), name(b))))
            .or_else(|| skid.map(|part| format!("{} skids", name(PartId::new(part)))))
            .or_else(|| (seen.twitch > 4.0 * sound.twitch + 2.0).then(|| "it twitches".into()))
    }

    fn watch(&self, rig: &Rig, clip: usize) -> Sight {
        let animation = &rig.animations[clip];
        let count = self.voxels.len();
        let mut sight = Sight { lowest: f64::INFINITY, ..Sight::default() };
        for step in 0..MOMENTS {
            let values = rig.values_at(animation, animation.length_ms() * (f64::from(step) + 0.5) / f64::from(MOMENTS));
            let pose = rig.pose(&values);
            let frames = rig.joint_frames(&values);
            let hinges = rig.joints.iter().zip(frames).filter(|(joint, _)| joint.kind == JointKind::Rotation);
            let pivots: Vec<_> =
                hinges.filter_map(|(joint, frame)| Some((joint.part?, frame?.transform_point3(joint.pivot)))).collect();
            let mut boxes = Vec::new();
            for (voxels, matrix) in self.voxels.iter().zip(&pose) {
                let posed = voxels.iter().map(|&voxel| matrix.transform_point3(voxel));
                boxes.push(
                    posed.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)]),
                );
            }
            sight.lowest = boxes.iter().map(|[low, _]| low.y).fold(sight.lowest, f64::min);
            for [a, b] in pairs(count) {
                if (boxes[a][0] - 1.0).cmple(boxes[b][1]).all() && (boxes[b][0] - 1.0).cmple(boxes[a][1]).all() {
                    let is_clear = |at: &DVec3| {
                        pivots.iter().all(|(part, pivot)| ![a, b].contains(part) || pivot.distance(*at) > 5.0)
                    };
                    let most = sight.overlaps.entry([a, b]).or_default();
                    *most = self.shared(&pose, [a, b]).filter(is_clear).count().max(*most);
                }
            }
            sight.parted.extend(self.joined.iter().filter(|&&pair| !self.is_within(&pose, pair, 2)));
        }
        let times = (0..).map(|frame| f64::from(frame) * FRAME_MS).take_while(|&time| time < animation.length_ms());
        let film: Vec<_> = times.map(|time| (time, rig.pose_at(animation, time))).collect();
        for (part, bounds) in self.sound.grids().iter().map(vxs_ir::Grid::bounds).enumerate() {
            for (corner, frames) in bounds
                .iter()
                .flat_map(vxs_ir::Bounds::corners)
                .flat_map(|corner| film.windows(3).map(move |frames| (corner, frames)))
            {
                let [before, now, after] = [0, 1, 2].map(|at| frames[at].1[part].transform_point3(corner));
                sight.twitch = sight.twitch.max(now.distance(before.midpoint(after)));
            }
            sight.skids.push(self.skid(rig, clip, PartId::new(part), &film).unwrap_or(-1.0));
        }
        sight
    }

    /// For a foot, the furthest that its sole gets from where it came down, allowing for the model's travel.
    fn skid(&self, rig: &Rig, clip: usize, part: PartId, film: &[(f64, Vec<DAffine3>)]) -> Option<f64> {
        let is_foot = rig
            .animations
            .iter()
            .flat_map(|clip| &clip.events)
            .any(|event| event.name == "footfall" && event.part.as_ref() == Some(&rig.parts[part].name));
        let animation = &rig.animations[clip];
        let floor = self.voxels[part].iter().map(|voxel| voxel.y).reduce(f64::min)?;
        let is_judged =
            is_foot && animation.name != "death" && animation.travel.is_none_or(|travel| travel.turn_rate == 0.0);
        let sole: Vec<_> = self.voxels[part].iter().filter(|voxel| voxel.y == floor && is_judged).collect();
        let middle = sole.iter().copied().sum::<DVec3>() / sole.len() as f64;
        let speed = animation.travel.map_or(0.0, |travel| travel.ground_speed);
        let path =
            film.iter().map(|(time, pose)| pose[part].transform_point3(middle) + DVec3::Z * speed * time / 1000.0);
        let path: Vec<_> = path.collect();
        let wander = |down: &[DVec3]| down.iter().map(|at| (*at - down[0]).with_y(0.0).length()).fold(0.0, f64::max);
        is_judged.then(|| path.split(|at| at.y > 0.7).map(wander).fold(0.0, f64::max))
    }

    /// The voxels of the smaller of two parts that are in the other, posed.
    fn shared<'b>(&'b self, pose: &'b [DAffine3], pair: [PartId; 2]) -> impl Iterator<Item = DVec3> + 'b {
        let [own, other] = self.smaller_first(pair);
        let back = pose[other].inverse();
        let mut reader = self.sound.grids()[other].reader();
        let posed = self.voxels[own].iter().map(move |&voxel| pose[own].transform_point3(voxel));
        posed.filter(move |&at| reader.get(cell(back.transform_point3(at))).is_some())
    }

    /// Whether a voxel of one is within some cells of a voxel of the other.
    fn is_within(&self, pose: &[DAffine3], pair: [PartId; 2], reach: i64) -> bool {
        let [own, other] = self.smaller_first(pair);
        let to_other = pose[other].inverse() * pose[own];
        let grid = &self.sound.grids()[other];
        let (Some(bounds), mut reader) = (grid.bounds(), grid.reader()) else { return false };
        let near = vxs_ir::Bounds::spanning(bounds.min.map(|part| part - reach), bounds.max().map(|part| part + reach));
        let cells = || {
            self.voxels[own].iter().map(|&voxel| cell(to_other.transform_point3(voxel))).filter(|&at| near.contains(at))
        };
        (0..=reach).any(|reach| cells().any(|at| around(at, reach).any(|at| reader.get(at).is_some())))
    }

    fn smaller_first(&self, [a, b]: [PartId; 2]) -> [PartId; 2] {
        if self.voxels[a].len() < self.voxels[b].len() { [a, b] } else { [b, a] }
    }
}

/// Whether one part carries the other.
fn related(rig: &Rig, a: PartId, b: PartId) -> bool {
    let carries = |above: PartId, part: PartId| {
        std::iter::successors(Some(part), |&part| rig.parts[part].parent).any(|part| part == above)
    };
    carries(a, b) || carries(b, a)
}

fn pairs(count: usize) -> impl Iterator<Item = [PartId; 2]> {
    (0..count).flat_map(|a| (0..a).map(move |b| [a, b].map(PartId::new)))
}
