//! Baked clips as glTF animations.

use glam::DQuat;
use gltf_json::accessor::Type;
use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Accessor, Index};
use serde_json::json;
use vxs_ir::JointKind;
use vxs_ir::interchange::game_json;

use super::super::Job;
use super::super::clip::Clip;
use super::super::nodes::Tree;
use super::super::tracks::{self, Track};
use super::{Writer, extras, quaternion};

pub(super) fn add(writer: &mut Writer, job: &Job, tree: &Tree, (clip, name): (&Clip, &str), tracks: Option<&[Track]>) {
    let playback = clip.animation.playback;
    let mut facts = json!({ "loop": playback.looping, "autoPlay": playback.auto_play });
    for (key, value) in game_json::cues(job.model.rig(), clip.animation, &job.placement.matrix()) {
        facts[key] = value;
    }
    let mut animation = json::Animation {
        name: Some(name.into()),
        extras: extras(facts),
        channels: Vec::new(),
        samplers: Vec::new(),
        extensions: None,
    };
    for (channel, control) in clip.channels.iter().filter_map(|channel| Some((channel, tree.controls[channel.joint]?)))
    {
        let (values, mut last) = (channel.keys.iter().map(|&(_, value)| value), DQuat::IDENTITY);
        let output = match control.kind {
            JointKind::Rotation => {
                let turns = values.map(|value| {
                    let turn = control.rotation(value);
                    last = if turn.dot(last) < 0.0 { -turn } else { turn };
                    quaternion(last)
                });
                (Property::Rotation, writer.floats(turns, Type::Vec4, None))
            }
            kind => {
                let property = if kind == JointKind::Scale { Property::Scale } else { Property::Translation };
                (
                    property,
                    writer.floats(values.map(|value| control.vector(value).as_vec3().to_array()), Type::Vec3, None),
                )
            }
        };
        let times: Vec<_> = channel.keys.iter().map(|&(time, _)| [time]).collect();
        add_channel(writer, &mut animation, control.node, &times, output, channel.is_stepped);
    }
    for Track { node, property, is_stepped, keys } in tracks.into_iter().flatten() {
        let values = keys.iter().map(|(_, value)| (*value + 0.0).as_vec4());
        let vectors = values.clone().map(|value| value.truncate().to_array());
        let output = match property {
            tracks::Property::Translation => (Property::Translation, writer.floats(vectors, Type::Vec3, None)),
            tracks::Property::Rotation => {
                (Property::Rotation, writer.floats(values.map(Into::<[f32; 4]>::into), Type::Vec4, None))
            }
            tracks::Property::Scale => (Property::Scale, writer.floats(vectors, Type::Vec3, None)),
            tracks::Property::Weight => {
                (Property::MorphTargetWeights, writer.floats(values.map(|value| [value.x]), Type::Scalar, None))
            }
        };
        add_channel(
            writer,
            &mut animation,
            *node,
            &Vec::from_iter(keys.iter().map(|&(time, _)| [time])),
            output,
            *is_stepped,
        );
    }
    // An animation needs a channel, even if its keys are all for joints that were never defined.
    if let (Some(node), true) = (tree.nodes.first(), animation.channels.is_empty()) {
        let held = writer.floats([node.local.translation.as_vec3().to_array()].into_iter(), Type::Vec3, None);
        add_channel(writer, &mut animation, 0, &[[clip.seconds]], (Property::Translation, held), true);
    }
    if !animation.channels.is_empty() {
        writer.document.root.push(animation);
    }
}

fn add_channel(
    writer: &mut Writer,
    animation: &mut json::Animation,
    node: usize,
    times: &[[f32; 1]],
    (property, output): (Property, Index<Accessor>),
    is_stepped: bool,
) {
    let input = writer.floats(times.iter().copied(), Type::Scalar, None);
    writer.document.bound(input, times.iter().copied());
    let interpolation = Valid(if is_stepped { Interpolation::Step } else { Interpolation::Linear });
    let sampler =
        Index::push(&mut animation.samplers, Sampler { input, interpolation, output, extensions: None, extras: None });
    let target = Target { node: Index::new(node as u32), path: Valid(property), extensions: None, extras: None };
    animation.channels.push(Channel { sampler, target, extensions: None, extras: None });
}
