//! Lamps as punctual lights.

use serde_json::json;
use vxs_ir::Role;

use super::super::Job;
use super::super::engine::{Habits, Lamps};
use super::super::names::Names;
use super::super::nodes::Tree;
use super::Writer;
use super::glows::Dimmer;

const EXTENSION: &str = "KHR_lights_punctual";

pub(super) fn add(writer: &mut Writer, job: &Job, tree: &Tree, names: &mut Names) -> Vec<Dimmer> {
    let resting = job.model.rig().glows(&job.model.rig().rest_values());
    let mut dimmers = Vec::new();
    let mut lights = Vec::new();
    for (item, &node) in job.model.rig().items.iter().zip(&tree.items) {
        // An engine would leave the light on while its frame is hidden.
        let (&Role::Lamp { color, intensity, range, cone }, None) = (&item.role, &item.shown_with) else { continue };
        let intensity = strength(job.habits.unwrap_or(Habits::GLTF).lamps, intensity, range * job.placement.scale);
        let pointer = format!("/extensions/{EXTENSION}/lights/{}/intensity", lights.len());
        dimmers.extend(job.glowing(item.part).map(|part| Dimmer { part, pointer, full: intensity }));
        let intensity = intensity * resting[item.part];
        let name = names.claim(&tree.nodes[node].name, "light");
        let mut light = json!({ "name": name, "type": "point", "color": color.linear(), "intensity": intensity, "range": range * job.placement.scale });
        if let Some(cone) = cone {
            (light["type"], light["spot"]) = (
                "spot".into(),
                json!({ "innerConeAngle": 0.7 * cone, "outerConeAngle": cone.min(std::f64::consts::FRAC_PI_2 - 1e-6) }),
            );
        }
        let extensions = writer.document.root.nodes[node].extensions.get_or_insert_default();
        extensions.others.insert(EXTENSION.into(), json!({ "light": lights.len() }));
        lights.push(light);
    }
    if !lights.is_empty() {
        writer.extend(EXTENSION, json!({ "lights": lights }));
    }
    dimmers
}

/// The number that makes a lamp as bright in an engine as it is in our pictures, a third of the way to its range.
fn strength(lamps: Lamps, intensity: f64, range: f64) -> f64 {
    /// Our pictures give a lamp of this intensity a light of 1.5, which fades with the square of the way that is left.
    const USUAL: f64 = 40.0;
    let light = 1.5 * (intensity / USUAL).sqrt().min(4.0);
    let fade = 4.0 / 9.0;
    match lamps {
        Lamps::Energy => light * fade * (range / 3.0),
        Lamps::Candelas { white } => light * fade * white * (range / 3.0) * (range / 3.0),
    }
}
