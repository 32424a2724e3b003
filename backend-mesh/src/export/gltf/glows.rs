//! Glow joints: the strength of a part's materials and lights, and the channels that point at those.

use gltf_json::accessor::Type;
use gltf_json::animation::{self, Channel, Interpolation, Sampler, Target};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index};
use serde_json::{Value, json};
use vxs_ir::PartId;

use super::super::surface::Surfaces;
use super::super::{Engine, Job};
use super::clips::Accessors;
use super::materials::Materials;
use super::{Rigged, Writer};

const POINTER: &str = "KHR_animation_pointer";
const STRENGTH: &str = "KHR_materials_emissive_strength";

/// A number in the file that a part's glow multiplies: where it is, and its value at a factor of 1.
pub(super) struct Dimmer {
    pub(super) part: PartId,
    pub(super) pointer: String,
    pub(super) full: f64,
}

pub(super) fn of_materials(writer: &mut Writer, job: &Job, surfaces: &Surfaces, materials: &Materials) -> Vec<Dimmer> {
    let rig = job.model.rig();
    let resting = rig.glows(&rig.rest_values());
    let mut dimmers = Vec::new();
    for (&(day, night), part) in materials.of_look.iter().zip(&surfaces.lit_by) {
        for (index, part) in [day].into_iter().chain(night).filter_map(|index| Some((index.value(), (*part)?))) {
            let material = &mut writer.document.root.materials[index];
            if material.emissive_factor.0 != [0.0; 3] {
                let extensions = material.extensions.get_or_insert_default();
                extensions.others.insert(STRENGTH.into(), json!({ "emissiveStrength": resting[part] }));
                let pointer = format!("/materials/{index}/extensions/{STRENGTH}/emissiveStrength");
                dimmers.push(Dimmer { part, pointer, full: 1.0 });
            }
        }
    }
    writer.document.root.extensions_used.extend((!dimmers.is_empty()).then(|| STRENGTH.into()));
    dimmers
}

/// Adds a clip's channels, and returns the same for its `extras`, which any engine can read.
pub(super) fn animate(
    (writer, accessors): (&mut Writer, &mut Accessors),
    animation: &mut json::Animation,
    (job, rigged, nth): (&Job, &Rigged, usize),
    dimmers: &[Dimmer],
) -> Vec<Value> {
    let rig = job.model.rig();
    let resting = rig.glows(&rig.rest_values());
    let clip = &rigged.clips[nth];
    let layer = rigged.clips.iter().zip(&rigged.layers).filter(|(_, layer)| **layer == rigged.layers[nth]);
    let keyed = Vec::from_iter(layer.flat_map(|(other, _)| &other.glows).map(|(part, _)| *part));
    // Bevy's reader refuses a channel without a node.
    for dimmer in dimmers.iter().filter(|own| keyed.contains(&own.part) && job.options.engine != Some(Engine::Bevy)) {
        let held = vec![(0.0, resting[dimmer.part])];
        let keys = clip.glows.iter().find(|(part, _)| *part == dimmer.part).map_or(&held, |(_, keys)| keys);
        let output = accessors.of(writer, keys.iter().map(|key| (key.1 * dimmer.full) as f32), Type::Scalar, false);
        let input = accessors.of(writer, keys.iter().map(|key| key.0), Type::Scalar, true);
        let interpolation = Valid(Interpolation::Linear);
        let sampler = Index::push(
            &mut animation.samplers,
            Sampler { input, interpolation, output, extensions: None, extras: None },
        );
        // The crate's channel must have a node and one of four paths, so `point` rewrites this one.
        let extras = super::extras(json!({ POINTER: { "pointer": dimmer.pointer } }));
        let target = Target { node: Index::new(0), path: Valid(animation::Property::Scale), extensions: None, extras };
        animation.channels.push(Channel { sampler, target, extensions: None, extras: None });
        let used = &mut writer.document.root.extensions_used;
        used.extend((!used.iter().any(|name| name == POINTER)).then(|| POINTER.into()));
    }
    let entry = |(part, keys): &(PartId, Vec<(f32, f64)>)| {
        let keys = keys
            .iter()
            .map(|&(seconds, factor)| json!([(f64::from(seconds) * 1e4).round() / 10.0, (factor * 1e3).round() / 1e3]));
        json!({ "part": rigged.tree.nodes[rigged.tree.node(*part)].name, "keys": keys.collect::<Value>() })
    };
    clip.glows.iter().map(entry).collect()
}

/// The document with its glow channels in their proper form, if it has any.
pub(super) fn point(root: &json::Root) -> Option<Value> {
    root.extensions_used.iter().find(|name| *name == POINTER)?;
    // By way of text, each 32-bit number keeps its short form.
    let mut document: Value = serde_json::from_slice(&root.to_vec().ok()?).ok()?;
    let channels = document["animations"].as_array_mut()?.iter_mut().filter_map(|clip| clip["channels"].as_array_mut());
    for channel in channels.flatten().filter(|channel| channel["target"].get("extras").is_some()) {
        channel["target"] = json!({ "path": "pointer", "extensions": channel["target"]["extras"] });
    }
    Some(document)
}
