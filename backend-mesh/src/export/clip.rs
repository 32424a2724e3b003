//! Bakes animations into keys that an engine joins with straight lines.
//!
//! A joint's lever is the furthest that a voxel moves for one unit of the joint's value. Errors add up along a chain of
//! joints, so each joint gets an equal share of the tolerance, divided by its longest lever in the clip.

use glam::{DVec2, DVec3};
use vxs_ir::{Animation, Budget, Diagnostic, Interp, Joint, JointId, JointKind, Model, PartId, Track, WorkLimit};

use super::TOLERANCE;
use super::polyline::{Fitter, in_seconds, seconds};

/// The most curve samples that one export may take.
const SAMPLING: WorkLimit = WorkLimit {
    most: 8_000_000,
    message: "the curves take too many keys to bake",
    hint: "a step is one sample of a curve: make this joint move less far, or less often",
};
/// The radius, in voxels, that we assume for anything attached to a socket.
const SOCKET_REACH: f64 = 8.0;
/// The widest turn between two keys. Engines go the short way round, so it must be less than half a turn.
const WIDEST_TURN: f64 = 2.1;
/// Some engines blend quaternions part by part, which strays from an even turn by this times the cube of the angle.
const BLEND_ERROR: f64 = 0.0043;

pub(super) struct Clip<'a> {
    pub(super) animation: &'a Animation,
    pub(super) seconds: f32,
    pub(super) channels: Vec<Channel>,
    /// Each part whose glow it keys, with seconds and factors.
    pub(super) glows: Vec<(PartId, Vec<(f32, f64)>)>,
}

pub(super) struct Channel {
    pub(super) joint: JointId,
    /// Whether each value holds until the next key.
    pub(super) is_stepped: bool,
    /// Seconds and values, in strictly rising time.
    pub(super) keys: Vec<(f32, f64)>,
    /// How far the value may be off.
    pub(super) tolerance: f64,
}

impl Channel {
    pub(super) fn at(&self, seconds: f32) -> f64 {
        let next = self.keys.partition_point(|key| key.0 <= seconds);
        let from = self.keys[next.max(1) - 1];
        let to = self.keys[next.min(self.keys.len() - 1)];
        if self.is_stepped || from.0 == to.0 {
            return from.1;
        }
        from.1 + (to.1 - from.1) * f64::from(seconds - from.0) / f64::from(to.0 - from.0)
    }
}

/// A part with everything below it, as the joint above it sees them.
#[derive(Clone, Default)]
struct Limb {
    /// Centres and radii of balls, whose hull holds the limb throughout the clip.
    balls: Vec<(DVec3, f64)>,
    /// The number of moving joints on the path down the limb that has the most.
    depth: usize,
}

/// Every animation that has keys.
pub(super) fn bake(model: &Model) -> Result<Vec<Clip<'_>>, Diagnostic> {
    let rig = model.rig();
    let mut budget = Budget::new(&SAMPLING);
    let own = |(part, grid): (&vxs_ir::Part, &vxs_ir::Grid)| Limb {
        balls: grid
            .bounds()
            .map_or(vec![(part.pivot, SOCKET_REACH)], |bounds| bounds.corners().map(|corner| (corner, 0.0)).into()),
        depth: 0,
    };
    let mut limbs: Vec<_> = rig.parts.iter().zip(model.grids()).map(own).collect();
    rig.sockets.iter().for_each(|socket| limbs[socket.part].balls.push((socket.position, SOCKET_REACH)));
    let keyed = rig.animations.iter().filter(|animation| animation.has_keys());
    keyed.map(|animation| bake_clip(model, animation, limbs.clone(), &mut budget)).collect()
}

fn bake_clip<'a>(
    model: &Model,
    animation: &'a Animation,
    limbs: Vec<Limb>,
    budget: &mut Budget,
) -> Result<Clip<'a>, Diagnostic> {
    let leverage = leverage(model, animation, limbs);
    let end = animation.length_ms();
    let mut channels = Vec::new();
    for (track, joint) in model.rig().driven(animation).filter(|(_, joint)| joint.part.is_some()) {
        let index = track.joint;
        // A simulation has chosen its own straight keys, at times that all its tracks share.
        if joint.part.is_some_and(|part| model.rig().is_simulated(part)) {
            let keys = track.keys.iter().map(|key| (seconds(key.time_ms.into()), key.value)).collect();
            channels.push(Channel { joint: index, is_stepped: false, keys, tolerance: TOLERANCE / leverage[index].0 });
            continue;
        }
        let (lever, sharers) = leverage[index];
        let tolerance = TOLERANCE / (lever * sharers as f64);
        let value_at = |time: f64| joint.clamp(animation.sample(track, time));
        let times = track.keys.iter().map(|key| f64::from(key.time_ms)).filter(|&time| 0.0 < time && time < end);
        let knots: Vec<_> = [0.0].into_iter().chain(times).chain((end > 0.0).then_some(end)).collect();
        let is_stepped = is_stepped(animation, track);
        budget.bill(track.keys[0].origin.clone());
        let corners = if is_stepped {
            knots.iter().map(|&time| DVec2::new(time, value_at(time))).collect()
        } else {
            if joint.kind == JointKind::Rotation {
                budget.expect((travel(&knots, &value_at) / WIDEST_TURN) as u64)?;
            }
            let is_loop = animation.playback.looping && animation.period_ms > 0;
            let corners = Fitter { value_at: &value_at, tolerance, is_loop, budget }.fit(&knots)?;
            split_turns(corners, joint, lever, budget)?
        };
        channels.push(Channel { joint: index, is_stepped, keys: in_seconds(&corners), tolerance });
    }
    let mut glows = Vec::new();
    for part in super::glow::parts(model.rig()) {
        glows.extend(super::glow::keys(model.rig(), animation, part, budget)?.map(|keys| (part, keys)));
    }
    Ok(Clip { animation, seconds: seconds(end), channels, glows })
}

/// How far a curve goes in all, up and down, leaving out its jumps. It goes at least this far.
fn travel(knots: &[f64], value_at: &dyn Fn(f64) -> f64) -> f64 {
    knots.windows(2).map(|pair| (value_at(pair[0].midpoint(pair[1])) - value_at(pair[0])).abs()).sum()
}

fn is_stepped(animation: &Animation, track: &Track) -> bool {
    let last = &track.keys[track.keys.len() - 1];
    let leaves_last = animation.playback.looping && last.time_ms < animation.period_ms;
    let segments = &track.keys[..track.keys.len() - usize::from(!leaves_last)];
    !segments.is_empty() && segments.iter().all(|key| key.interp == Interp::Constant)
}

/// For each joint: how far a voxel moves at most for a unit of its value, and how many joints share the tolerance.
fn leverage(model: &Model, animation: &Animation, mut limbs: Vec<Limb>) -> Vec<(f64, usize)> {
    let rig = model.rig();
    let mut ranges: Vec<_> = rig.joints.iter().map(|joint| [joint.clamp(joint.rest); 2]).collect();
    for (track, joint) in rig.driven(animation) {
        ranges[track.joint] = animation.reach(track).map(|end| joint.clamp(end));
    }
    let joints_of = rig.joints_by_part();
    let order = rig.parents_first();
    // A scale magnifies the errors of the joints below it.
    let mut magnified = vec![1.0; rig.parts.len()];
    for &part in &order {
        let scales = joints_of[part].iter().filter(|&&joint| rig.joints[joint].kind == JointKind::Scale);
        let above = rig.parts[part].parent.map_or(1.0, |parent| magnified[parent]);
        magnified[part] = scales.fold(above, |factor: f64, &joint| factor * ranges[joint][1].max(1.0));
    }
    let mut found = vec![(1.0, 1); rig.joints.len()];
    let moves = |joint: JointId| ranges[joint][0] < ranges[joint][1];
    let mut above = vec![0; rig.parts.len()];
    for &part in &order {
        let own = joints_of[part].iter().filter(|&&joint| moves(joint)).count();
        above[part] = own + rig.parts[part].parent.map_or(0, |parent| above[parent]);
    }
    for &part in order.iter().rev() {
        let mut limb = std::mem::take(&mut limbs[part]);
        let sharers = (above[part] + limb.depth).max(1);
        for &joint in joints_of[part].iter().rev() {
            found[joint] = (limb.carry(&rig.joints[joint], ranges[joint]).max(1.0) * magnified[part], sharers);
        }
        if let Some(parent) = rig.parts[part].parent.map(|parent| &mut limbs[parent]) {
            parent.balls.append(&mut limb.balls);
            parent.depth = parent.depth.max(limb.depth);
        }
    }
    found
}

impl Limb {
    /// Takes the limb through a joint whose value stays within a range, and returns its lever there.
    fn carry(&mut self, joint: &Joint, [low, high]: [f64; 2]) -> f64 {
        const MOST_BALLS: usize = 256;
        let axis = joint.direction();
        let half = (high - low) / 2.0;
        let matrix = joint.matrix((low + high) / 2.0);
        if self.balls.len() > MOST_BALLS {
            let reach =
                self.balls.iter().map(|(centre, radius)| centre.distance(joint.pivot) + radius).fold(0.0, f64::max);
            self.balls = vec![(joint.pivot, reach)];
        }
        let mut lever = 1.0f64;
        for (centre, radius) in &mut self.balls {
            if joint.kind == JointKind::Rotation {
                let arm = (*centre - joint.pivot).reject_from_normalized(axis);
                lever = lever.max(arm.length() + *radius);
                // If the joint swings more than a radian each way, a ball centred on the axis is the tighter bound.
                *centre -= if half > 1.0 { arm } else { DVec3::ZERO };
                *radius += arm.length() * half.min(1.0);
            } else if joint.kind == JointKind::Scale {
                let arm = centre.distance(joint.pivot);
                lever = lever.max(arm + *radius);
                *radius = *radius * high.max(1.0) + arm * half;
            } else {
                *radius += half;
            }
            *centre = matrix.transform_point3(*centre);
        }
        self.depth += usize::from(half > 0.0);
        lever
    }
}

/// Adds keys to wide turns, so that every engine turns the right way and evenly.
fn split_turns(corners: Vec<DVec2>, joint: &Joint, lever: f64, budget: &mut Budget) -> Result<Vec<DVec2>, Diagnostic> {
    if joint.kind != JointKind::Rotation {
        return Ok(corners);
    }
    let widest = libm::cbrt(TOLERANCE / lever / BLEND_ERROR).min(WIDEST_TURN);
    let mut split = vec![corners[0]];
    for pair in corners.windows(2) {
        let pieces =
            if pair[0].x == pair[1].x { 1 } else { (((pair[1].y - pair[0].y).abs() / widest).ceil() as usize).max(1) };
        budget.spend(pieces as u64)?;
        split.extend((1..pieces).map(|piece| pair[0].lerp(pair[1], piece as f64 / pieces as f64)).chain([pair[1]]));
    }
    Ok(split)
}
