//! The rig as a tree of nodes.
//!
//! A part's node hangs below one node for each of its joints. Whatever is fixed about a joint goes into a mount above
//! it, so that the joint's own rotation or translation is nothing but its value along one axis.
//!
//! In the layout of parts there are no such nodes: a part's own node takes all its joints.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};
use vxs_ir::interchange::game_json;
use vxs_ir::{Axis, Joint, JointId, JointKind, PartId, Role, Transform};

use super::humanoid::Humanoid;
use super::names::Names;
use super::placement::Placement;
use super::{Job, Layout};

pub(super) struct Tree {
    /// Each node comes after its parent.
    pub(super) nodes: Vec<Node>,
    /// For each part, its node and that node's frame in the script's coordinates, unposed.
    parts: Vec<(usize, DAffine3)>,
    /// For each part, the same for each of its chunks.
    chunks: Vec<Vec<(usize, DAffine3)>>,
    /// For each joint, its control, or `None` if it has no part.
    pub(super) controls: Vec<Option<Control>>,
    pub(super) items: Vec<usize>,
    pub(super) names: Names,
    /// The nodes that a skin has as bones, in rising order.
    pub(super) bones: Vec<usize>,
    /// The interface file's entries.
    pub(super) driven: Vec<Value>,
}

pub(super) struct Node {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
    /// At rest, in the file's axes and units.
    pub(super) local: DAffine3,
    pub(super) extras: serde_json::Map<String, Value>,
}

/// How a joint's value sets its node.
#[derive(Clone, Copy)]
pub(super) struct Control {
    pub(super) node: usize,
    pub(super) kind: JointKind,
    pub(super) axis: Axis,
    pub(super) is_uniform: bool,
    pub(super) sign: f64,
    pub(super) scale: f64,
}

/// The parent for the next node, and the transform from the part's coordinates to that parent's.
#[derive(Clone, Copy)]
struct Hook {
    node: Option<usize>,
    to_local: DAffine3,
}

impl Tree {
    pub(super) fn new(job: &Job) -> Self {
        let rig = job.model.rig();
        let placement = &job.placement;
        let mut names = Names::new(job.habits);
        let part_names = part_names(job, &mut names);
        let has_node = |joint: &JointId| {
            job.layout() == Layout::Joints && rig.joints[*joint].part.is_none_or(|part| !job.is_bone(part))
        };
        let joint_names =
            names.claim_all(rig.joint_ids().filter(has_node).map(|joint| &rig.joints[joint].name), "joint");
        let joint_names = BTreeMap::from_iter(rig.joint_ids().filter(has_node).zip(joint_names));
        let socket_names = names.claim_all(rig.sockets.iter().map(|socket| &socket.name), "socket");
        let mut tree = Self {
            nodes: Vec::new(),
            parts: vec![(0, DAffine3::IDENTITY); rig.parts.len()],
            controls: vec![None; rig.joints.len()],
            chunks: vec![Vec::new(); rig.parts.len()],
            items: Vec::new(),
            names,
            bones: Vec::new(),
            driven: Vec::new(),
        };
        let mut top = Hook { node: None, to_local: DAffine3::from_translation(-placement.origin) };
        if job.options.is_skinned {
            let name = tree.names.claim("skeleton", "root");
            top.node = Some(tree.add(name, None, DAffine3::IDENTITY));
        }
        let joints_of = rig.joints_by_part();
        let mut is_cut = vec![false; rig.parts.len()];
        let pieces =
            rig.parts.iter().filter_map(|part| part.piece).filter(|piece| piece.kind != vxs_ir::PieceKind::Frame);
        pieces.for_each(|piece| is_cut[piece.of] = true);
        for index in rig.parents_first() {
            let part = &rig.parts[index];
            let is_empty = job.model.grids()[index].is_empty();
            let mut hook = part.parent.map_or(top, |parent| tree.hook(parent));
            // A root without a pivot goes at the file's origin, so its mesh is in place even without its node.
            let is_plain_root = part.parent.is_none() && part.pivot == DVec3::ZERO && !is_empty;
            let mut frame = DAffine3::from_translation(if is_plain_root { placement.origin } else { part.pivot });
            if job.is_bone(index) {
                (hook.to_local, frame) = as_bone(job, index, &joints_of[index], (hook.to_local, frame));
            } else {
                for &joint in &joints_of[index] {
                    hook = tree.add_joint(joint, &rig.joints[joint], &joint_names[&joint], hook, placement);
                }
            }
            let node = tree.hang(part_names[index].clone(), hook, frame, placement);
            tree.parts[index] = (node, frame);
            if is_empty && part.piece.is_none_or(|piece| piece.kind == vxs_ir::PieceKind::Frame) && !is_cut[index] {
                tree.nodes[node].extras.insert("socket".into(), true.into());
            }
        }
        for (socket, name) in rig.sockets.iter().zip(socket_names) {
            let frame = DAffine3::from_mat3_translation(Transform::facing(socket.facing), socket.position);
            let node = tree.hang(name, tree.hook(socket.part), frame, placement);
            tree.nodes[node].extras.insert("socket".into(), true.into());
            tree.nodes[node].extras.extend(socket.kind.iter().map(|kind| ("kind".into(), kind.as_str().into())));
        }
        tree.add_game_data(job);
        let carriers = tree.parts.iter().chain(tree.chunks.iter().flatten()).map(|&(node, _)| node);
        // With a node for each joint, every node is a bone, so that importers make one skeleton with the sockets in it.
        tree.bones = if job.layout() == Layout::Parts { carriers.collect() } else { (0..tree.nodes.len()).collect() };
        tree.bones.sort_unstable();
        tree
    }

    pub(super) fn node(&self, part: PartId) -> usize {
        self.parts[part].0
    }

    pub(super) fn frame(&self, part: PartId) -> DAffine3 {
        self.parts[part].1
    }

    pub(super) fn bone_of(&self, node: usize) -> u16 {
        self.bones.partition_point(|&bone| bone < node) as u16
    }

    /// From the space that a part's joints act in to that of its parent's node, in the script's axes and units.
    pub(super) fn to_parent(&self, job: &Job, part: PartId) -> DAffine3 {
        let parent = job.model.rig().parts[part].parent;
        parent.map_or(DAffine3::from_translation(-job.placement.origin), |parent| self.hook(parent).to_local)
    }

    /// The matrix of a node that takes all its part's joints, when their product is `moved`.
    pub(super) fn local(&self, job: &Job, part: PartId, moved: DAffine3) -> DAffine3 {
        job.placement.relative(self.to_parent(job, part) * moved * self.frame(part))
    }

    /// The node that carries a batch, and that node's frame in the script's coordinates.
    pub(super) fn carrier(&self, batch: &super::batch::Batch) -> (usize, DAffine3) {
        batch.chunk.map_or(self.parts[batch.part], |chunk| self.chunks[batch.part][chunk])
    }

    /// Each node's place in the file at rest.
    pub(super) fn world_matrices(&self) -> Vec<DAffine3> {
        let mut world: Vec<DAffine3> = Vec::new();
        self.nodes.iter().for_each(|node| world.push(node.parent.map_or(node.local, |up| world[up] * node.local)));
        world
    }

    fn hook(&self, part: PartId) -> Hook {
        Hook { node: Some(self.node(part)), to_local: self.frame(part).inverse() }
    }

    fn add(&mut self, name: String, parent: Option<usize>, local: DAffine3) -> usize {
        self.nodes.push(Node::new(name, parent, local));
        self.nodes.len() - 1
    }

    /// Adds a node at a frame that is given in the part's coordinates.
    fn hang(&mut self, name: String, hook: Hook, frame: DAffine3, placement: &Placement) -> usize {
        self.add(name, hook.node, placement.relative(hook.to_local * frame))
    }

    fn add_joint(&mut self, index: JointId, joint: &Joint, name: &str, hook: Hook, placement: &Placement) -> Hook {
        let tilt = joint.tilt.unwrap_or(DMat3::IDENTITY);
        let mounted =
            DAffine3::from_mat3_translation(Transform::rotation(joint.orient) * tilt, joint.pivot + joint.offset);
        let mut parent = hook.node;
        let mut fixed = placement.relative(hook.to_local * mounted);
        let [turns, slides] = [JointKind::Rotation, JointKind::Translation].map(|kind| joint.kind == kind);
        if !fixed.matrix3.abs_diff_eq(DMat3::IDENTITY, 1e-12) || (slides && fixed.translation != DVec3::ZERO) {
            let mount = self.names.claim(&format!("{name}_mount"), "node");
            (parent, fixed) = (Some(self.add(mount, parent, fixed)), DAffine3::IDENTITY);
        }
        let direction = placement.turn * joint.axis.unit();
        let control = Control {
            node: self.nodes.len(),
            kind: joint.kind,
            axis: Axis::nearest(direction),
            is_uniform: joint.is_uniform,
            sign: if turns || slides { direction.element_sum() } else { 1.0 }
                * if turns && joint.axis == Axis::X { -1.0 } else { 1.0 },
            scale: if slides { placement.scale } else { 1.0 },
        };
        self.controls[index] = Some(control);
        let node = self.add(name.into(), parent, fixed * control.matrix(joint.clamp(joint.rest)));
        Hook {
            node: Some(node),
            to_local: DAffine3::from_mat3(tilt.transpose()) * DAffine3::from_translation(-joint.pivot),
        }
    }

    fn add_game_data(&mut self, job: &Job) {
        let rig = job.model.rig();
        let placement = &job.placement;
        for (item, name) in rig.items.iter().zip(self.names.claim_all(rig.items.iter().map(|item| &item.name), "item"))
        {
            // An item keeps its own axes, whichever way the model is turned. A light shines along its −z.
            let is_lamp = matches!(item.role, Role::Lamp { .. });
            let axes =
                DMat3::from_diagonal(if is_lamp { DVec3::new(-1.0, 1.0, -1.0) } else { DVec3::ONE }) * placement.turn;
            let node = self.hang(name, self.hook(item.part), item.frame * DAffine3::from_mat3(axes), placement);
            let (kind, entry) = game_json::describe(item, &placement.matrix(), placement.scale);
            self.nodes[node].extras.insert(kind.into(), entry);
            self.items.push(node);
        }
        for (index, part) in PartId::enumerate(&rig.parts) {
            self.nodes[self.parts[index].0]
                .extras
                .extend((!part.tags.is_empty()).then(|| ("tags".into(), json!(part.tags))));
            for (number, chunk) in part.fracture.iter().flat_map(|fracture| &fracture.chunks).enumerate() {
                let name = self.names.claim(&game_json::chunk_name(part, number), "node");
                let node = self.hang(name, self.hook(index), DAffine3::from_translation(chunk.center), placement);
                self.nodes[node]
                    .extras
                    .insert("chunk".into(), json!({ "index": number, "voxelCount": chunk.grid.count() }));
                self.chunks[index].push((node, DAffine3::from_translation(chunk.center)));
            }
        }
    }
}

/// A humanoid's bones get the engine's names first, since only those must be exact.
fn part_names(job: &Job, names: &mut Names) -> Vec<String> {
    let renamed = job.humanoid.zip(job.habits.and_then(|habits| habits.bone_names));
    let renamed = renamed.into_iter().flat_map(|(humanoid, style)| humanoid.names(style));
    let mut claimed: BTreeMap<_, _> = renamed.map(|(part, name)| (part, names.claim(&name, "part"))).collect();
    let parts = &job.model.rig().parts;
    let others: Vec<_> = job.model.rig().part_ids().filter(|part| !claimed.contains_key(part)).collect();
    let own = names.claim_all(others.iter().map(|&part| &parts[part].name), "part");
    claimed.extend(others.into_iter().zip(own));
    claimed.into_values().collect()
}

/// For a node that takes all its part's joints: the way to its parent's node as the part stands, and its frame.
fn as_bone(
    job: &Job,
    part: PartId,
    joints: &[JointId],
    (to_parent, mut frame): (DAffine3, DAffine3),
) -> (DAffine3, DAffine3) {
    let rig = job.model.rig();
    let joints = joints.iter().map(|&joint| &job.model.rig().joints[joint]);
    // At the pivot of its last turn, a bone needs no track for its position.
    if let Some(joint) = joints.clone().rfind(|joint| joint.kind == JointKind::Rotation) {
        frame.translation = joint.pivot;
    }
    let Some(Humanoid { t_pose, .. }) = job.humanoid.filter(|_| !rig.is_simulated(part)) else {
        let resting = joints.map(|joint| joint.matrix(joint.rest));
        return (resting.fold(to_parent, |above, own| above * own), frame);
    };
    // Retargeting is surest when no bone is turned in the T-pose.
    frame.matrix3 = DMat3::from_quat(t_pose[part].to_scale_rotation_translation().1.normalize().inverse());
    let above = rig.parts[part].parent.map_or(DAffine3::IDENTITY, |parent| t_pose[parent].inverse());
    (to_parent * above * t_pose[part], frame)
}

impl Node {
    pub(super) fn new(name: String, parent: Option<usize>, local: DAffine3) -> Self {
        Self { name, parent, local, extras: Default::default() }
    }
}

impl Control {
    pub(super) fn vector(&self, value: f64) -> DVec3 {
        if self.kind == JointKind::Scale {
            return Joint::factors(if self.is_uniform { None } else { Some(self.axis) }, value);
        }
        self.axis.unit() * (self.sign * self.scale * value) + 0.0
    }

    pub(super) fn rotation(&self, value: f64) -> DQuat {
        DQuat::from_axis_angle(self.axis.unit(), self.sign * value)
    }

    fn matrix(&self, value: f64) -> DAffine3 {
        match self.kind {
            JointKind::Rotation => DAffine3::from_quat(self.rotation(value)),
            JointKind::Scale => DAffine3::from_scale(self.vector(value)),
            _ => DAffine3::from_translation(self.vector(value)),
        }
    }
}
