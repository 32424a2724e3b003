//! Colliders as the meshes and names that an engine turns into bodies.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use glam::DVec3;
use gltf_json::Index;
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::Semantic;
use rustc_hash::FxHashMap;
use serde_json::json;
use vxs_ir::{Code, ColliderShape, DAffine3, Diagnostic, PartId, Response, Role};

use super::super::Job;
use super::super::engine::Bodies;
use super::super::names::Names;
use super::super::nodes::{Node, Tree};
use super::Writer;
use crate::glb;

/// A shape, its size and its node.
type Collider = (ColliderShape, DVec3, usize);

/// `shown_by` has the node that shows each part's voxels, if one does.
pub(super) fn add(
    writer: &mut Writer,
    job: &Job,
    tree: &Tree,
    names: &mut Names,
    shown_by: &[Option<usize>],
) -> Option<Diagnostic> {
    let rig = job.model.rig();
    let bodies = job.habits?.bodies;
    let mut counts = FxHashMap::<String, usize>::default();
    let mut warning = None;
    let mut loose = BTreeMap::<PartId, Vec<Collider>>::new();
    let is_animated = rig.animations.iter().any(|animation| !animation.tracks.is_empty());
    for (item, &node) in rig.items.iter().zip(&tree.items) {
        let Role::Collider { shape, response: response @ (Response::Solid | Response::Knockable), .. } = item.role
        else {
            continue;
        };
        let nodes = &mut writer.document.root.nodes;
        let own = shown_by[item.part];
        let name = match bodies {
            // Godot renames a loose body, and a clip would then lose it.
            Bodies::Suffixes
                if response == Response::Knockable && own == Some(tree.node(item.part)) && !is_animated =>
            {
                nodes[tree.node(item.part)].name = Some(format!("{}-rigid", tree.nodes[tree.node(item.part)].name));
                continue;
            }
            Bodies::Suffixes if response == Response::Knockable && !job.options.is_skinned => {
                loose.entry(item.part).or_default().push((shape, item.size, node));
                continue;
            }
            Bodies::Suffixes if response == Response::Knockable => {
                let lost = Code::LostInExport
                    .warning(format!("a bone of a skin cannot be a loose body, so `{}` is static", item.name));
                warning = Some(lost.with_hint("put the model under a RigidBody3D, or export it without a skin"));
                format!("{}-colonly", tree.nodes[node].name)
            }
            Bodies::Suffixes => format!("{}-colonly", tree.nodes[node].name),
            Bodies::Prefixes => {
                let mesh = own.or(shown_by.iter().find_map(|node| *node)).and_then(|node| nodes[node].mesh);
                let Some(owner) = mesh.and_then(|mesh| writer.document.root.meshes[mesh.value()].name.clone()) else {
                    let lost = Code::LostInExport
                        .warning("Unreal takes collision meshes only for a static mesh, so these stay as extras");
                    warning = Some(lost.with_hint("it makes a physics asset for a skeletal mesh"));
                    continue;
                };
                let number = counts.entry(owner.clone()).and_modify(|count| *count += 1).or_default();
                format!("{}_{owner}_{number:02}", if shape == ColliderShape::Box { "UBX" } else { "UCX" })
            }
            Bodies::Script(..) | Bodies::Extras => continue,
        };
        let mesh_name =
            if bodies == Bodies::Prefixes { name.clone() } else { format!("{}_hull", tree.nodes[node].name) };
        let mesh = add_hull(writer, mesh_name, shape, item.size * job.placement.scale);
        let node = &mut writer.document.root.nodes[node];
        (node.name, node.mesh) = (Some(name), Some(mesh));
    }
    add_loose(writer, job, tree, names, loose);
    warning
}

/// Puts each part under a dynamic body of `OMI_physics_body`. The body is a node of its own, since a clip would fight
/// the physics over the part's, and Godot would drop that node's mesh.
fn add_loose(writer: &mut Writer, job: &Job, tree: &Tree, names: &mut Names, loose: BTreeMap<PartId, Vec<Collider>>) {
    const BODY: &str = "OMI_physics_body";
    let world = tree.world_matrices();
    let mut shapes = Vec::new();
    for (part, colliders) in loose {
        let own = tree.node(part);
        let Node { name, parent, .. } = &tree.nodes[own];
        let body = writer.add_node(&Node::new(names.claim(name, "body"), *parent, DAffine3::IDENTITY));
        let nodes = &mut writer.document.root.nodes;
        let siblings = parent.map_or(&mut writer.roots, |parent| nodes[parent].children.get_or_insert_default());
        siblings.retain(|sibling| sibling.value() != own);
        nodes[body].children = Some(vec![Index::new(own as u32)]);
        let to_body = parent.map_or(DAffine3::IDENTITY, |parent| world[parent].inverse());
        let middle = colliders.iter().map(|&(.., node)| (to_body * world[node]).translation).sum::<DVec3>()
            / colliders.len() as f64;
        let set = |node: usize, data, writer: &mut Writer| {
            writer.document.root.nodes[node].extensions.get_or_insert_default().others.insert(BODY.into(), data);
        };
        set(body, json!({ "motion": { "type": "dynamic", "centerOfMass": middle.to_array() } }), writer);
        // A shape counts only as a body's own child.
        for (shape, size, node) in colliders {
            let name = names.claim(&tree.nodes[node].name, "shape");
            let child = writer.add_node(&Node::new(name.clone(), Some(body), to_body * world[node]));
            set(child, json!({ "collider": { "shape": shapes.len() } }), writer);
            let size = size * job.placement.scale;
            shapes.push(match shape {
                ColliderShape::Box => json!({ "type": "box", "box": { "size": size.to_array() } }),
                _ => json!({ "type": "convex", "convex": { "mesh": add_hull(writer, name, shape, size) } }),
            });
        }
    }
    if !shapes.is_empty() {
        writer.document.root.extensions_used.push(BODY.into());
        writer.extend("OMI_physics_shape", json!({ "shapes": shapes }));
    }
}

fn add_hull(writer: &mut Writer, name: String, shape: ColliderShape, size: DVec3) -> Index<gltf_json::Mesh> {
    let (points, triangles) = hull(shape, size / 2.0);
    let points = || points.iter().map(|point| (*point + 0.0).as_vec3().to_array());
    let positions = writer.floats(points(), Type::Vec3, Some(Target::ArrayBuffer));
    writer.document.bound(positions, points());
    writer.buffer.extend(triangles.as_flattened().iter().flat_map(|&corner| (corner as u16).to_le_bytes()));
    let indices = writer.appended(ComponentType::U16, Type::Scalar, Some(Target::ElementArrayBuffer));
    writer.document.mesh(name, vec![glb::triangles([(Semantic::Positions, positions)], indices, None)])
}

/// A closed, convex mesh around the origin. It is made of rings about y, from the lowest up.
fn hull(shape: ColliderShape, half: DVec3) -> (Vec<DVec3>, Vec<[usize; 3]>) {
    const SIDES: u32 = 12;
    let cap = half.x.min(half.y);
    let half = half.max(DVec3::splat(1e-4));
    let round = (0..SIDES).map(|side| libm::sincos(TAU * f64::from(side) / f64::from(SIDES)));
    let outline = if shape == ColliderShape::Box {
        vec![(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)]
    } else {
        round.collect()
    };
    let dome = |side: f64| {
        [0.0, 1.0, 2.0, 2.8]
            .map(|step| libm::sincos(step * PI / 6.0))
            .map(|(up, out)| (out, side * (half.y - cap + cap * up / libm::sin(2.8 * PI / 6.0))))
    };
    let mut rings: Vec<_> = match shape {
        ColliderShape::Box | ColliderShape::Cylinder => vec![(1.0, -half.y), (1.0, half.y)],
        _ => dome(-1.0).into_iter().rev().chain(dome(1.0)).collect(),
    };
    rings.dedup();
    let ring = |&(width, y): &(f64, f64)| {
        outline.iter().map(move |(x, z)| DVec3::new(x * width * half.x, y, z * width * half.z))
    };
    let points = Vec::from_iter(rings.iter().flat_map(ring));
    let count = outline.len();
    let top = points.len() - count;
    let sides = (0..top).flat_map(|own| {
        let next = own / count * count + (own + 1) % count;
        [[own, next, next + count], [own, next + count, own + count]]
    });
    let ends = (2..count).flat_map(|corner| [[0, corner, corner - 1], [top, top + corner - 1, top + corner]]);
    (points, sides.chain(ends).collect())
}
