//! What a game needs to drive the joints of a tree that has one node for each part.

use glam::DAffine3;
use serde_json::{Value, json};
use vxs_ir::{Axis, Choice, Drive, JointKind, PartId};

use super::nodes::Tree;
use super::{Job, Layout};

/// Each part's index, with the entry of one of its `caller` joints. A part's entries are in the order of its joints.
///
/// Every axis and pivot is as it lies at rest, in the space of the node's parent. The node's matrix is then the product
/// of each joint's move from rest, and `restPose`.
fn entries(job: &Job, tree: &Tree) -> Vec<(PartId, Value)> {
    let rig = job.model.rig();
    let world = tree.world_matrices();
    let mut entries = Vec::new();
    let tidy = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|number| (number * 1e9).round() / 1e9 + 0.0));
    for (part, joints) in PartId::enumerate(rig.joints_by_part()) {
        let node = &tree.nodes[tree.node(part)];
        let joints = joints.into_iter().map(|joint| &rig.joints[joint]);
        let rest = joints.clone().fold(DAffine3::IDENTITY, |above, joint| above * joint.matrix(joint.rest));
        let (scale, rotation, translation) = tree.local(job, part, rest).to_scale_rotation_translation();
        let mut frame = tree.to_parent(job, part);
        for joint in joints {
            let pivot =
                job.placement.relative(frame * joint.mount() * DAffine3::from_translation(joint.pivot)).translation;
            frame *= joint.matrix(joint.rest);
            let (direction, length) =
                (job.placement.turn * frame.matrix3 * joint.right_handed_direction()).normalize_and_length();
            let axis = Axis::nearest(direction);
            let above = node.parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
            let entry = json!({
                "node": node.name, "name": joint.name, "kind": joint.kind.word(), "axis": if joint.is_uniform { "xyz" } else { axis.word() },
                "min": joint.min, "max": joint.max, "rest": joint.rest, "jointNode": node.name,
                "pivot": tidy(&above.transform_point3(pivot).to_array()),
                "sign": if joint.kind == JointKind::Scale { 1 } else { direction[axis.index()].signum() as i8 },
                "scale": if joint.kind == JointKind::Translation { job.placement.scale * length } else { 1.0 },
                "localAxis": tidy(&direction.to_array()), "localPivot": tidy(&pivot.to_array()),
                "restPose": { "translation": tidy(&translation.to_array()), "rotation": tidy(&rotation.to_array()), "scale": tidy(&scale.to_array()) },
            });
            entries.extend((joint.drive == Drive::Caller).then_some((part, entry)));
        }
    }
    entries
}

/// Lists the joints that a game drives, in their parts' nodes and for the interface file.
pub(super) fn list_driven(job: &Job, tree: &mut Tree) {
    let world = tree.world_matrices();
    let mut entries = if job.layout() == Layout::Parts { entries(job, tree) } else { Vec::new() };
    for (joint, control) in job.model.rig().joints.iter().zip(&tree.controls) {
        let (Drive::Caller, Some(part), Some(control)) = (joint.drive, joint.part, control) else { continue };
        let node = tree.node(part);
        let entry = json!({
            "node": tree.nodes[node].name, "name": joint.name, "kind": joint.kind.word(), "axis": if control.is_uniform { "xyz" } else { control.axis.word() },
            "min": joint.min, "max": joint.max, "rest": joint.rest,
            "jointNode": tree.nodes[control.node].name,
            "pivot": world[control.node].translation.to_array().map(|part| (part * 1e9).round() / 1e9 + 0.0),
            "sign": control.sign as i8, "scale": control.scale,
        });
        entries.push((part, entry));
    }
    for (part, entry) in entries {
        let node = tree.node(part);
        if let Value::Array(listed) = tree.nodes[node].extras.entry("joints").or_insert(json!([])) {
            listed.push(entry.clone());
        }
        tree.driven.push(entry);
    }
}
