//! Loads a GLB in Bevy with no window, plays some moments of its clips in turn, and prints some vertices as JSON.
//!
//! Usage: vxs-in-bevy FILE CLIP SECONDS [CLIP SECONDS]...

use std::path::Path;

use bevy::asset::RecursiveDependencyLoadState;
use bevy::gltf::Gltf;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use serde_json::{Value, json};

const VERTICES_CHECKED: usize = 300;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let file = Path::new(&words[0]);
    let folder = file.parent().expect("a folder").display().to_string();
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(AssetPlugin { file_path: folder, ..default() })).finish();
    let gltf = load(&mut app, file.file_name().expect("a name").display().to_string());
    let gltf = app.world().resource::<Assets<Gltf>>().get(&gltf).expect("it is loaded");
    let clips = gltf.named_animations.clone();
    let scene = gltf.default_scene.clone().expect("a default scene");
    app.world_mut().spawn(WorldAssetRoot(scene));
    app.update();
    for moment in words[1..].chunks(2) {
        show(&mut app, clips[moment[0].as_str()].clone(), moment[1].parse().expect("seconds"));
    }
    println!("{}", Value::from(vertices(app.world_mut())));
}

fn load(app: &mut App, name: String) -> Handle<Gltf> {
    let gltf = app.world().resource::<AssetServer>().load(name);
    loop {
        app.update();
        match app.world().resource::<AssetServer>().recursive_dependency_load_state(&gltf) {
            RecursiveDependencyLoadState::Loaded => return gltf,
            RecursiveDependencyLoadState::Failed(error) => panic!("{error}"),
            _ => {}
        }
    }
}

/// Whatever the clip does not key stays as the last one left it.
fn show(app: &mut App, clip: Handle<AnimationClip>, seconds: f32) {
    let world = app.world_mut();
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    for entity in Vec::from_iter(world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world)) {
        let mut player = AnimationPlayer::default();
        player.play(node).seek_to(seconds).pause();
        world.entity_mut(entity).insert((player, AnimationGraphHandle(graph.clone())));
    }
    // A new graph is ready only in the frame after it is added.
    (0..3).for_each(|_| app.update());
}

/// Each with the name of the node or bone that carries it.
fn vertices(world: &mut World) -> Vec<Value> {
    let mut query = world.query::<(&Mesh3d, &ChildOf, &GlobalTransform, Option<&SkinnedMesh>)>();
    let mut found = Vec::new();
    for (mesh, parent, placement, skin) in query.iter(world) {
        let mesh = world.resource::<Assets<Mesh>>().get(mesh).expect("a mesh");
        let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|all| all.as_float3()).expect("positions");
        for (index, &position) in positions.iter().enumerate().step_by(positions.len().div_ceil(VERTICES_CHECKED)) {
            let (node, matrix) = match (skin, mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX)) {
                (Some(skin), Some(VertexAttributeValues::Uint16x4(joints))) => {
                    let joint = usize::from(joints[index][0]);
                    let unbind = world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes);
                    let bone = world.get::<GlobalTransform>(skin.joints[joint]).expect("a bone");
                    (skin.joints[joint], bone.to_matrix() * unbind.expect("a bind pose")[joint])
                }
                _ => (parent.parent(), placement.to_matrix()),
            };
            let name = world.get::<Name>(node).expect("a name").as_str();
            found.push(json!({ "node": name, "at": matrix.transform_point3(position.into()).to_array() }));
        }
    }
    // Bevy lists entities in no fixed order.
    found.sort_by_key(|vertex| vertex["node"].to_string());
    found
}
