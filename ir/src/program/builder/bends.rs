//! The builder's bends. Their segments are made once the script has ended, when it is known what each carries.

use glam::DVec3;

use super::Builder;
use super::rigging::check_numbers;
use crate::animate::Bend;
use crate::base::{Code, Diagnostic, Origin, prefix, unused_name};
use crate::rig::{JointDraft, JointId, PartId, Piece, PieceKind, Rig, Source, Track};

impl Builder {
    /// `leaders` are the names of its joints, which are defined already.
    pub fn define_bend(
        &mut self,
        part: PartId,
        ends: [DVec3; 2],
        count: usize,
        leaders: &[String; 3],
        origin: Origin,
    ) -> Result<(), Diagnostic> {
        check_numbers(ends.iter().flat_map(DVec3::to_array))?;
        let leaders = leaders.each_ref().map(|name| self.joints.index_of(name).unwrap_or_default());
        self.life.bends.retain(|bend| bend.leaders != leaders);
        self.check_is_whole(part)?;
        self.note_life("define-bend", &origin)?;
        self.life.bends.push(Bend { part, ends, count, leaders, segments: Vec::new(), origin });
        Ok(())
    }

    pub fn settle_bends(&mut self) -> Result<(), Diagnostic> {
        let mut bends = std::mem::take(&mut self.life.bends);
        let made = bends
            .iter_mut()
            .filter(|bend| bend.segments.is_empty())
            .try_for_each(|bend| self.add_segments(bend).map_err(|error| error.from_origin(&bend.origin)));
        self.life.bends = if made.is_ok() { bends } else { Vec::new() };
        made
    }

    fn add_segments(&mut self, bend: &mut Bend) -> Result<(), Diagnostic> {
        let owner = self.parts[bend.part].part.name.clone();
        let children = Vec::from_iter(self.parts.ids().filter(|&part| self.parent_name(part) == Some(&owner)));
        let hinges = bend.hinges(self.grid(bend.part)?);
        let mut parts = self.parts.names().chain(self.frames.names()).map(str::to_lowercase).collect();
        let mut joints = self.joints.names().map(str::to_lowercase).collect();
        let mut parent = owner.clone();
        for (nth, (hinge, _)) in hinges.into_iter().enumerate() {
            let name = unused_name(&format!("{}_{}", prefix(&owner), nth + 1), &mut parts);
            let segment = self.define_part(&name, Some(&parent), bend.origin.clone())?;
            let own = &mut self.parts[segment].part;
            (own.pivot, own.piece) = (hinge, Some(Piece { of: bend.part, kind: PieceKind::Segment }));
            let mut followers = [JointId::default(); 3];
            for (follower, leader) in followers.iter_mut().zip(bend.leaders) {
                let leader = self.joints[leader].clone();
                let joint_name = unused_name(&format!("{}_{}", prefix(&leader.name), nth + 1), &mut joints);
                self.define_joint(JointDraft { name: joint_name, part: name.clone(), pivot: None, ..leader })?;
                *follower = JointId::new(self.joints.len() - 1);
            }
            bend.segments.push((segment, followers));
            parent = name;
        }
        for child in children {
            let pivot = self.parts[child].part.pivot;
            // A pivot that was never set says nothing about where a part is.
            let is_placed =
                |bounds: &crate::geometry::Bounds| bounds.grown(2).contains(crate::geometry::cell_at(pivot));
            let place =
                self.grid(child)?.bounds().filter(|bounds| !is_placed(bounds)).map_or(pivot, |own| own.middle());
            self.parts[child].parent = Some(self.parts[bend.bearer(place)].part.name.clone());
        }
        for socket in self.sockets.values_mut().filter(|socket| socket.part == bend.part) {
            socket.part = bend.bearer(socket.position);
        }
        for (item, _) in self.items.values_mut().filter(|(item, is_fitted)| item.part == bend.part && !is_fitted) {
            item.part = bend.bearer(item.frame.translation);
        }
        Ok(())
    }

    /// The joints that do the work of one: those of a bend's segments, or else itself.
    pub fn followers(&self, joint: JointId) -> Vec<JointId> {
        let led =
            self.life.bends.iter().find_map(|bend| Some((bend, bend.leaders.iter().position(|&own| own == joint)?)));
        led.map_or(vec![joint], |(bend, axis)| bend.segments.iter().map(|(_, joints)| joints[axis]).collect())
    }

    /// Takes each bend's own joints off its part, which they move only by way of the segments.
    pub(super) fn link_bends(&self, rig: &mut Rig) {
        for leader in self.life.bends.iter().flat_map(|bend| bend.leaders) {
            let joint = &mut rig.joints[leader];
            (joint.governs, joint.followers) = (joint.part.take(), self.followers(leader));
        }
    }
}

/// Gives each segment its share of its bend's keys.
pub(super) fn share_keys(rig: &mut Rig) {
    for animation in &mut rig.animations {
        let shares = animation.tracks.iter().flat_map(|track| {
            let followers = &rig.joints[track.joint].followers;
            let mut keys = if followers.is_empty() { Vec::new() } else { track.keys.clone() };
            for key in &mut keys {
                let handles = key.out_handle.iter_mut().chain(&mut key.in_handle).map(|[_, change]| change);
                handles.chain([&mut key.value]).for_each(|value| *value /= followers.len() as f64);
            }
            followers.iter().map(move |&joint| Track { joint, keys: keys.clone(), source: Source::Borrowed })
        });
        let shares = Vec::from_iter(shares);
        animation.tracks.extend(shares);
    }
}

pub(super) fn cut_twice(name: &str, first: &Origin) -> Diagnostic {
    Code::Redefinition
        .error(format!("`{name}` is already cut into pieces in another way"))
        .with_note(first.span, "by this")
        .with_hint("a part is one bend, one cloth, one rope or water; split it into two parts")
}
