//! Lamps as punctual lights.

use serde_json::json;
use vxs_ir::Role;

use super::super::Job;
use super::super::names::Names;
use super::super::nodes::Tree;
use super::Writer;

const EXTENSION: &str = "KHR_lights_punctual";

pub(super) fn add(writer: &mut Writer, job: &Job, tree: &Tree, names: &mut Names) {
    let mut lights = Vec::new();
    for (item, &node) in job.model.rig().items.iter().zip(&tree.items) {
        let Role::Lamp { color, intensity, range, cone } = item.role else { continue };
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
}
