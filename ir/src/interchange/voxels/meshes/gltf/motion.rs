//! A glTF file's nodes and animations, as a skeleton.

use glam::{DVec4, Mat4, Quat, Vec3, Vec4};
use gltf::json::animation::{self, Interpolation};
use gltf::json::validation::Checked;
use gltf::json::{Animation, Index, Node};

use super::file::{File, unsound};
use crate::animate::{Bone, BoneClip, Channel, Curve, Property, Skeleton};
use crate::base::{Diagnostic, limits};

const MOST_NODES: usize = u16::MAX as usize;
const LONGEST_CLIP_S: f64 = 3600.0;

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
        if root.nodes.len() > MOST_NODES {
            return Err(limits::exceeded("it has too many nodes", limits::grouped(MOST_NODES as u64)));
        }
        let tops = match root.scene.or((!root.scenes.is_empty()).then(|| Index::new(0))) {
            Some(scene) => file.get(scene, "scene")?.nodes.clone(),
            None => {
                let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
                let children: rustc_hash::FxHashSet<_> = children.map(Index::value).collect();
                (0..root.nodes.len())
                    .filter(|node| !children.contains(node))
                    .map(|node| Index::new(node as u32))
                    .collect()
            }
        };
        let mut nodes = Self { in_order: Vec::new(), parents: Vec::new(), bones: vec![None; root.nodes.len()] };
        let mut waiting: Vec<_> = tops.into_iter().rev().map(|top| (top, None)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let node = file.get(index, "node")?;
            let bone = nodes.in_order.len();
            if nodes.bones[index.value()].replace(bone).is_some() {
                return Err(unsound(format!("node {index} is its own ancestor, or has two parents")));
            }
            waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(bone))));
            nodes.in_order.push(node);
            nodes.parents.push(parent);
        }
        Ok(nodes)
    }

    pub(super) fn bone_of(&self, node: Index<Node>) -> Option<usize> {
        *self.bones.get(node.value())?
    }

    pub(super) fn skeleton(&self, file: &File) -> Result<Skeleton, Diagnostic> {
        let bone = |(node, &parent): (&&Node, _)| {
            let (scale, rotation, translation) = match node.matrix {
                Some(matrix) => Mat4::from_cols_array(&matrix).to_scale_rotation_translation(),
                None => (
                    node.scale.map_or(Vec3::ONE, Vec3::from),
                    node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
                    node.translation.unwrap_or_default().into(),
                ),
            };
            let rest: [DVec4; 3] =
                [translation.extend(1.0), Vec4::from(rotation), scale.extend(1.0)].map(|part| part.as_dvec4());
            Bone { name: node.name.clone().unwrap_or_default(), parent, rest }
        };
        let clip = |animation: &Animation| {
            let channels =
                animation.channels.iter().filter_map(|channel| self.channel(file, animation, channel).transpose());
            Ok(BoneClip {
                name: animation.name.clone().unwrap_or_default(),
                channels: channels.collect::<Result<_, Diagnostic>>()?,
            })
        };
        let clips = file.root.animations.iter().map(clip).collect::<Result<_, Diagnostic>>()?;
        Ok(Skeleton { bones: self.in_order.iter().zip(&self.parents).map(bone).collect(), clips })
    }

    /// `None` if it moves no bone.
    fn channel(
        &self,
        file: &File,
        animation: &Animation,
        channel: &animation::Channel,
    ) -> Result<Option<Channel>, Diagnostic> {
        let property = match channel.target.path {
            Checked::Valid(animation::Property::Translation) => Property::Translation,
            Checked::Valid(animation::Property::Rotation) => Property::Rotation,
            Checked::Valid(animation::Property::Scale) => Property::Scale,
            _ => return Ok(None),
        };
        let Some(bone) = self.bone_of(channel.target.node) else { return Ok(None) };
        let name = animation.name.as_deref().unwrap_or_default().escape_debug();
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler =
            sampler.ok_or_else(|| unsound(format!("the clip `{name}` has no sampler {}", channel.sampler)))?;
        let (curve, each) = match sampler.interpolation {
            Checked::Valid(Interpolation::Step) => (Curve::Step, 1),
            Checked::Valid(Interpolation::CubicSpline) => (Curve::Cubic, 3),
            _ => (Curve::Linear, 1),
        };
        let times = file.numbers(sampler.input)?;
        let values = file.vectors(sampler.output)?;
        if times.is_empty() || !times.is_sorted() || values.len() != each * times.len() {
            return Err(unsound(format!("the clip `{name}` needs rising times, and a value for each")));
        }
        if times[times.len() - 1] > LONGEST_CLIP_S {
            return Err(limits::exceeded(&format!("the clip `{name}` is too long"), "an hour"));
        }
        Ok(Some(Channel {
            bone,
            property,
            curve,
            times_ms: times.into_iter().map(|time| 1000.0 * time).collect(),
            values,
        }))
    }
}
