//! Baked clips as glTF animations.

use gltf_json::accessor::Type;
use gltf_json::animation::{self, Channel, Interpolation, Sampler, Target};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Accessor, Index};
use rustc_hash::FxHashMap;
use serde_json::json;
use vxs_ir::interchange::game_json;

use super::super::Job;
use super::super::tracks::{Property, Track};
use super::glows::{self, Dimmer};
use super::{Rigged, Writer, extras};

/// The accessors so far, by their shape and the bits of their numbers. Most tracks of a large rig only hold a node
/// still, and are alike.
#[derive(Default)]
pub(super) struct Accessors(FxHashMap<(usize, bool, Vec<u32>), Index<Accessor>>);

pub(super) fn add(writer: &mut Writer, job: &Job, rigged: &Rigged, dimmers: &[Dimmer]) {
    let Some(first) = rigged.tree.nodes.first() else { return };
    let mut accessors = Accessors::default();
    for (nth, clip) in rigged.clips.iter().enumerate() {
        let playback = clip.animation.playback;
        let mut facts =
            json!({ "loop": playback.looping, "autoPlay": playback.auto_play, "layer": rigged.layers[nth] });
        for (key, value) in game_json::cues(job.model.rig(), clip.animation, &job.placement.matrix()) {
            facts[key] = value;
        }
        // A clip's name may have been changed for the engine.
        let is_next = |other: &_| clip.animation.then.as_ref() == Some(other);
        if let Some(next) = rigged.clips.iter().position(|other| is_next(&other.animation.name)) {
            facts["then"] = json!(rigged.clip_names[next]);
        }
        let mut animation = json::Animation {
            name: Some(rigged.clip_names[nth].clone()),
            extras: None,
            channels: Vec::new(),
            samplers: Vec::new(),
            extensions: None,
        };
        // An animation needs a channel, even if its keys are all for joints that were never defined.
        let filler = [Track::holding((0, Property::Translation), first.local.translation.extend(0.0), clip.seconds)];
        let tracks = if rigged.tracks[nth].is_empty() { &filler[..] } else { &rigged.tracks[nth] };
        tracks.iter().for_each(|track| add_channel(writer, &mut accessors, &mut animation, track));
        let glows = glows::animate((writer, &mut accessors), &mut animation, (job, rigged, nth), dimmers);
        if !glows.is_empty() {
            facts["glow"] = glows.into();
        }
        animation.extras = extras(facts);
        writer.document.root.push(animation);
    }
}

fn add_channel(writer: &mut Writer, accessors: &mut Accessors, animation: &mut json::Animation, track: &Track) {
    let (node, property) = track.target;
    let (path, shape) = match property {
        Property::Translation => (animation::Property::Translation, Type::Vec3),
        Property::Rotation => (animation::Property::Rotation, Type::Vec4),
        Property::Scale => (animation::Property::Scale, Type::Vec3),
        Property::Weight => (animation::Property::MorphTargetWeights, Type::Scalar),
    };
    let values = track.keys.iter().flat_map(|(_, value)| value.to_array().into_iter().take(shape.multiplicity()));
    let output = accessors.of(writer, values.map(|value| value as f32 + 0.0), shape, false);
    let input = accessors.of(writer, track.keys.iter().map(|&(time, _)| time), Type::Scalar, true);
    let interpolation = Valid(if track.is_stepped { Interpolation::Step } else { Interpolation::Linear });
    let sampler =
        Index::push(&mut animation.samplers, Sampler { input, interpolation, output, extensions: None, extras: None });
    let target = Target { node: Index::new(node as u32), path: Valid(path), extensions: None, extras: None };
    animation.channels.push(Channel { sampler, target, extensions: None, extras: None });
}

impl Accessors {
    /// An accessor of times needs its bounds.
    pub(super) fn of(
        &mut self,
        writer: &mut Writer,
        numbers: impl Iterator<Item = f32>,
        shape: Type,
        is_time: bool,
    ) -> Index<Accessor> {
        let key = (shape.multiplicity(), is_time, numbers.map(f32::to_bits).collect());
        *self.0.entry(key).or_insert_with_key(|(.., bits)| {
            let numbers = || bits.iter().map(|&bits| [f32::from_bits(bits)]);
            let accessor = writer.floats(numbers(), shape, None);
            if is_time {
                writer.document.bound(accessor, numbers());
            }
            accessor
        })
    }
}
