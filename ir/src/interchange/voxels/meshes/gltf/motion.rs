//! A glTF file's nodes and animations, as a skeleton.

use glam::{DVec4, Mat4, Quat, Vec3, Vec4};

use super::file::{File, get, unsound};
use super::schema::{self, Animation, Node, Target, Whole};
use crate::animate::{Bone, BoneClip, Channel, Curve, Property, Skeleton};
use crate::base::Diagnostic;
use crate::interchange::voxels::meshes::{check_clip_length, check_node_count};

pub(super) struct Nodes<'a> {
    /// Depth first. A node's place here is its bone's index.
    pub(super) in_order: Vec<&'a Node>,
    parents: Vec<Option<usize>>,
    /// By the file's index.
    bones: Vec<Option<usize>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn of(file: &'a File) -> Result<Self, Diagnostic> {
        let root = &file.root;
        check_node_count(root.nodes.len())?;
        let tops = match root.scene.or((!root.scenes.is_empty()).then_some(Whole(0))) {
            Some(scene) => get(&root.scenes, scene, "scene")?.nodes.clone(),
            None => {
                let children = root.nodes.iter().flat_map(|node| &node.children);
                let children: rustc_hash::FxHashSet<_> = children.map(|child| child.0).collect();
                (0..root.nodes.len()).filter(|node| !children.contains(node)).map(Whole).collect()
            }
        };
        let mut nodes = Self { in_order: Vec::new(), parents: Vec::new(), bones: vec![None; root.nodes.len()] };
        let mut waiting: Vec<_> = tops.into_iter().rev().map(|top| (top, None)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let node = get(&root.nodes, index, "node")?;
            let bone = nodes.in_order.len();
            if nodes.bones[index.0].replace(bone).is_some() {
                return Err(unsound(format!("node {index} is its own ancestor, or has two parents")));
            }
            waiting.extend(node.children.iter().rev().map(|&child| (child, Some(bone))));
            nodes.in_order.push(node);
            nodes.parents.push(parent);
        }
        Ok(nodes)
    }

    pub(super) fn bone_of(&self, node: Whole) -> Option<usize> {
        *self.bones.get(node.0)?
    }

    pub(super) fn skeleton(&self, file: &File) -> Result<Skeleton, Diagnostic> {
        let bone = |(node, &parent): (&&Node, _)| {
            let (scale, rotation, translation) = match node.matrix {
                Some(matrix) => Mat4::from_cols_array(&matrix).to_scale_rotation_translation(),
                None => (
                    node.scale.map_or(Vec3::ONE, Vec3::from),
                    node.rotation.map_or(Quat::IDENTITY, Quat::from_array),
                    node.translation.into(),
                ),
            };
            let rest: [DVec4; 3] =
                [translation.extend(1.0), Vec4::from(rotation), scale.extend(1.0)].map(|part| part.as_dvec4());
            Bone { name: node.name.clone().unwrap_or_default(), parent, rest, is_mesh: node.mesh.is_some() }
        };
        let clip = |animation: &Animation| {
            let channels =
                animation.channels.iter().filter_map(|channel| self.channel(file, animation, channel).transpose());
            Ok(BoneClip {
                loops: None,
                name: animation.name.clone().unwrap_or_default(),
                channels: channels.collect::<Result<_, Diagnostic>>()?,
            })
        };
        let clips = file.root.animations.iter().map(clip).collect::<Result<_, Diagnostic>>()?;
        Ok(Skeleton::new(self.in_order.iter().zip(&self.parents).map(bone).collect(), clips))
    }

    /// The bone that a channel moves, and how. A pointer such as `/nodes/3/rotation` may name those too.
    pub(super) fn moved_by(&self, target: &Target) -> Option<(usize, Property)> {
        let (node, path) = match target.node {
            Some(node) => (node, target.path.as_str()),
            None => {
                let (node, path) = target.extensions.pointer.pointer.strip_prefix("/nodes/")?.split_once('/')?;
                (Whole(node.parse().ok()?), path)
            }
        };
        let property = match path {
            "translation" => Property::Translation,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            _ => return None,
        };
        Some((self.bone_of(node)?, property))
    }

    /// `None` if it moves no bone.
    fn channel(
        &self,
        file: &File,
        animation: &Animation,
        channel: &schema::Channel,
    ) -> Result<Option<Channel>, Diagnostic> {
        let Some((bone, property)) = self.moved_by(&channel.target) else { return Ok(None) };
        let name = animation.name.as_deref().unwrap_or_default().escape_debug();
        let sampler = animation.samplers.get(channel.sampler.0);
        let sampler =
            sampler.ok_or_else(|| unsound(format!("the clip `{name}` has no sampler {}", channel.sampler)))?;
        let (curve, each) = match sampler.interpolation.as_str() {
            "STEP" => (Curve::Step, 1),
            "CUBICSPLINE" => (Curve::Cubic, 3),
            _ => (Curve::Linear, 1),
        };
        let times = file.numbers(sampler.input)?;
        let values = file.vectors(sampler.output)?;
        if times.is_empty() || !times.is_sorted() || values.len() != each * times.len() {
            return Err(unsound(format!("the clip `{name}` needs rising times, and a value for each")));
        }
        check_clip_length(name, times[times.len() - 1])?;
        Ok(Some(Channel {
            bone,
            property,
            curve,
            times_ms: times.into_iter().map(|time| 1000.0 * time).collect(),
            values,
        }))
    }
}
