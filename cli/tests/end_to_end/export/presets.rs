//! What `--for` does for each engine.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};
use vxs_ir::PartId;

use super::super::{Sandbox, items};
use super::clips::random_rig;
use super::{Glb, compile, export_as_typed, extras};

const CART: &str = include_str!("../../../../.ci/engines/cart.vxs");
const FLOOR: &str = include_str!("../../../../.ci/engines/floor.vxs");
const CRATE: &str = include_str!("../../../../.ci/engines/crate.vxs");
const DRUM: &str = include_str!("../../../../.ci/engines/drum.vxs");
const HUMAN: &str = "import \"std/human\" as human\nuse human.human\n";
const ARROW: &str = "fill-box at=(0, 0, 0) size=(16, 32, 48) color=#808080\n";

fn names(glb: &Glb) -> Vec<&str> {
    glb.0.nodes().filter_map(|node| node.name()).collect()
}

fn vector(value: &Value) -> DVec3 {
    DVec3::from([0, 1, 2].map(|axis| value[axis].as_f64().unwrap()))
}

#[test]
fn a_preset_sets_facing_and_scale_says_so_and_yields_to_flags() {
    for (flags, bounds) in [
        ("--for three", [[-0.5, 0.0, -1.5], [0.5, 2.0, 1.5]]),
        ("--for godot", [[-0.5, 0.0, -1.5], [0.5, 2.0, 1.5]]),
        ("--for bevy --origin 0,0,0", [[-1.0, 0.0, -3.0], [0.0, 2.0, 0.0]]),
        ("--for unreal", [[-1.5, 0.0, -0.5], [1.5, 2.0, 0.5]]),
        ("--for bevy --forward +z --scale 1 --origin 0,0,0", [[0.0, 0.0, 0.0], [16.0, 32.0, 48.0]]),
    ] {
        assert_eq!(export_as_typed(ARROW, flags).0.bounds(), bounds, "{flags}");
    }
    let (glb, sandbox) =
        export_as_typed(&format!("volume size=(64, 64, 64) voxels-per-metre=32\n{ARROW}"), "--for unity");
    assert_eq!(glb.bounds()[1], [-0.5, 1.0, 0.5]);
    let choices = sandbox.ask("vxs export m.vxs --for bevy --out m.glb", 0)["choices"].take();
    assert_eq!(choices, json!(["it faces -z"]));
    sandbox.refuses("vxs export m.vxs --for print --out p.glb", 2, "usage");
}

#[test]
fn each_part_is_one_bone_and_plays_as_it_poses() {
    for seed in 0..12 {
        let script = random_rig(seed);
        let glb = export_as_typed(&script, "--for three --scale 1 --origin 0,0,0 --skin").0;
        let model = compile(&script);
        let rig = model.rig();
        let bones = Vec::from_iter(glb.0.skins().flat_map(|skin| skin.joints()));
        assert_eq!(bones.len(), rig.parts.len());
        let animation = rig.animation("a").unwrap();
        let resting = glb.world(&glb.locals(None));
        for time in (0..700).map(|step| f64::from(step) * 1.75).filter(|&time| time < animation.length_ms()) {
            let world = glb.world(&glb.locals(Some(("a", time / 1000.0))));
            let pose = rig.pose_at(animation, time);
            for (index, part) in PartId::enumerate(&rig.parts) {
                let node = glb.node(&part.name).index();
                let found = world[node] * resting[node].inverse() * rig.rest_pose()[index];
                for corner in model.grids()[index].bounds().unwrap().corners() {
                    let error = found.transform_point3(corner).distance(pose[index].transform_point3(corner));
                    assert!(error < 0.06, "seed {seed}: {} is off by {error} at {time} ms", part.name);
                }
            }
        }
    }
}

#[test]
fn the_interface_drives_the_joints_of_one_bone() {
    let script = "define-part base\nfill-box part=base at=(0, 0, 0) size=(4, 4, 4) color=#808080\n\
        define-part gun parent=base pivot=(2, 5, 2) { fill-box at=(1, 4, 1) size=(2, 2, 9) color=#808080 }\n\
        define-joint yaw part=gun axis=y rest=0.3\ndefine-joint pitch part=gun axis=x pivot=(2, 5, 4) rest=0.2\n\
        define-joint recoil part=gun kind=translation axis=z min=-3 max=0\n";
    let (glb, sandbox) = export_as_typed(script, "--for bevy --origin 0,0,0");
    let model = compile(script);
    let values = [-0.7, 0.5, -2.0];
    let joints = sandbox.json("m.interface.json")["joints"].take();
    let moved = items(&joints).iter().zip(values).map(|(joint, value)| {
        let amount = (value - joint["rest"].as_f64().unwrap()) * joint["scale"].as_f64().unwrap();
        let axis = vector(&joint["localAxis"]);
        let pivot = DAffine3::from_translation(vector(&joint["localPivot"]));
        match joint["kind"] == "rotation" {
            true => pivot * DAffine3::from_quat(DQuat::from_axis_angle(axis, amount)) * pivot.inverse(),
            false => DAffine3::from_translation(axis * amount),
        }
    });
    let node = glb.node("gun").index();
    let mut locals = glb.locals(None);
    assert!(vector(&joints[0]["restPose"]["translation"]).distance(locals[node].0) < 1e-6);
    let rest = DAffine3::from_rotation_translation(locals[node].1, locals[node].0);
    let (scale, turn, place) =
        (moved.fold(DAffine3::IDENTITY, |above, own| above * own) * rest).to_scale_rotation_translation();
    let resting = glb.world(&locals)[node];
    locals[node] = (place, turn, scale);
    let rig = model.rig();
    let to_file = DVec3::new(-1.0, 1.0, -1.0) / 16.0;
    let [from, to] =
        [rig.rest_pose(), rig.pose(&values)].map(|pose| pose[1].transform_point3(DVec3::new(1.0, 4.0, 10.0)) * to_file);
    assert!((glb.world(&locals)[node] * resting.inverse()).transform_point3(from).distance(to) < 1e-5);
}

#[test]
fn names_set_off_none_of_godot_s_habits() {
    let (glb, sandbox) = export_as_typed(CART, "--for godot");
    assert!(names(&glb).contains(&"front_wheel_part") && !names(&glb).contains(&"front_wheel"));
    let clips: Vec<_> = glb.0.animations().filter_map(|clip| clip.name()).collect();
    assert_eq!(clips, ["roll-loop", "open_cycle_clip"]);
    let interface = sandbox.json("m.interface.json");
    assert_eq!([&interface["nodes"]["front_wheel"], &interface["clips"]["roll"]], ["front_wheel_part", "roll-loop"]);
    assert!(names(&export_as_typed(CART, "--for three").0).contains(&"front_wheel"));
    let floor = export_as_typed(FLOOR, "--for godot").0;
    assert_eq!(Vec::from_iter(floor.0.materials().filter_map(|material| material.name())), ["m_flags"]);
}

#[test]
fn colliders_become_what_each_engine_makes_bodies_from() {
    let hull = |glb: &Glb, name: &str| glb.node(name).mesh().unwrap().primitives().next().unwrap().bounding_box().max;
    assert_eq!(hull(&export_as_typed(FLOOR, "--for godot").0, "slab-colonly"), [2.0, 0.125, 2.0]);
    assert!(names(&export_as_typed(CRATE, "--for godot").0).iter().any(|name| name.ends_with("-rigid")));
    let unreal = export_as_typed(FLOOR, "--for unreal").0;
    let owner = unreal.0.meshes().next().and_then(|mesh| mesh.name()).unwrap();
    assert_eq!(hull(&unreal, &format!("UBX_{owner}_00")), [2.0, 0.125, 2.0]);
    for (engine, file) in [("three", "m.bodies.js"), ("babylon", "m.bodies.js"), ("blender", "m.bodies.py")] {
        let (glb, sandbox) = export_as_typed(FLOOR, &format!("--for {engine}"));
        assert!(sandbox.text(file).to_lowercase().contains(engine));
        assert_eq!(extras(glb.node("slab").extras())["collider"]["size"], json!([4.0, 0.25, 4.0]));
    }
}

#[test]
fn a_loose_part_with_clips_is_under_a_dynamic_body_in_godot() {
    let sandbox = export_as_typed(DRUM, "").1;
    sandbox.ok("vxs export m.vxs --for godot --out m.gltf");
    let file = sandbox.json("m.gltf");
    let node = |index: &Value| &file["nodes"][index.as_u64().unwrap() as usize];
    let [root] = items(&file["scenes"][0]["nodes"]) else { panic!("{file}") };
    let [drum, shape] = [0, 1].map(|nth| node(&node(root)["children"][nth]));
    let motion = json!({ "type": "dynamic", "centerOfMass": [0.0, 0.75, 0.0] });
    assert_eq!([&node(root)["extensions"]["OMI_physics_body"]["motion"], &drum["name"]], [&motion, &json!("drum")]);
    assert_eq!(shape["extensions"]["OMI_physics_body"]["collider"]["shape"], 0);
    assert_eq!(file["extensions"]["OMI_physics_shape"]["shapes"][0]["type"], "convex");
    assert!(node(root).get("mesh").is_none() && !file.to_string().contains("colonly"));
}

#[test]
fn godot_shows_one_frame_at_rest_though_it_ignores_a_mesh_s_weights() {
    let glb = export_as_typed(CART, "--for godot").0;
    let size = |moment, name: &str| glb.locals(moment)[glb.node(name).index()].2.x;
    assert!(size(None, "tall") < 0.01 && size(None, "flame_rest") == 1.0);
    // A clip hides a frame by its weight alone, since Godot would blend a scale.
    assert!([0.0, 0.5, 0.52, 1.0].into_iter().all(|time| size(Some(("roll-loop", time)), "tall") == 1.0));
    assert!(size(Some(("open_cycle_clip", 0.2)), "tall") < 0.01);
}

#[test]
fn any_humanoid_is_a_vrm_if_its_bones_hang_as_that_requires() {
    let part = |name: &str, parent: &str, [x, y]: [i32; 2], [width, height]: [i32; 2]| {
        format!(
            "define-part {name} {parent} pivot=({x}, {y}, 1) {{ fill-box at=({}, {}, 0) size=({width}, {height}, 2) color=#808080 }}\n",
            x - width / 2,
            y - height
        )
    };
    let limbs = |arms: &str, legs: &str| {
        let limbs = part("arm_l", &format!("parent={arms}"), [4, 20], [2, 8])
            + &part("leg_l", &format!("parent={legs}"), [1, 10], [2, 10]);
        format!("symmetric plane=x at=0 {{\n{limbs}}}\n{}", part("head", &format!("parent={arms}"), [0, 24], [4, 4]))
    };
    let blocky = part("body", "", [0, 20], [6, 10]) + &limbs("body", "body");
    for script in ["import \"std/creature\"\nuse creature.humanoid\n", &blocky] {
        let sandbox = export_as_typed(script, "").1;
        sandbox.ok("vxs export m.vxs --out m.vrm");
        let vrm = Glb::read(&sandbox, "m.vrm");
        let bones = &vrm.0.extension_value("VRMC_vrm").unwrap()["humanoid"]["humanBones"];
        let world = vrm.world(&vrm.locals(None));
        let [shoulder, elbow, hand] = ["leftUpperArm", "leftLowerArm", "leftHand"]
            .map(|bone| world[bones[bone]["node"].as_u64().unwrap() as usize].translation);
        assert!(
            bones.as_object().unwrap().len() == 15
                && shoulder.x < elbow.x
                && elbow.x < hand.x
                && (hand.y - shoulder.y).abs() < 1e-4
        );
    }
    // An engine keeps the names of a figure whose limbs do not bend.
    assert!(names(&export_as_typed(&blocky, "--for unity").0).contains(&"arm_l"));
    let trunk = part("hips", "", [0, 14], [6, 4])
        + &part("spine", "parent=hips", [0, 16], [6, 2])
        + &part("chest", "parent=spine", [0, 20], [6, 4]);
    let refusal = export_as_typed(&(trunk + &limbs("chest", "spine")), "").1.refuses(
        "vxs export m.vxs --out m.vrm",
        1,
        "missing-part",
    );
    assert!(refusal["message"].to_string().contains("`leg_l` does not hang from `hips`"), "{refusal}");
}

#[test]
fn unity_s_user_is_told_what_its_importer_leaves_undone() {
    let said = |script| export_as_typed(script, "").1.ok("vxs export m.vxs --for unity --out m.glb").out;
    assert!(said(CART).contains("Loop Time") && said(HUMAN).contains("Avatar") && !said(ARROW).contains("glTFast"));
}

#[test]
fn a_lamp_lights_its_model_alike_at_any_scale() {
    const RANGE: f64 = 32.0;
    let intensity = |flags: &str| {
        let sandbox = export_as_typed(FLOOR, "").1;
        sandbox.ok(&format!("vxs export m.vxs --out m.gltf {flags}"));
        sandbox.json("m.gltf")["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"].as_f64().unwrap()
    };
    // The light on a white wall, by each engine's shader, a third of the way to the lamp's range.
    for scale in [0.05, 0.4] {
        let [three, godot, unity] =
            ["three", "godot", "unity"].map(|engine| intensity(&format!("--for {engine} --scale {scale}")));
        let distance = RANGE * scale / 3.0;
        for light in [three / (PI * distance * distance), godot / distance, unity / (distance * distance)] {
            assert!((light - 1.5 * (2.0f64 / 3.0).powi(2)).abs() < 1e-6, "{light}");
        }
    }
    assert_eq!(intensity(""), intensity("--for three"));
    assert!((intensity("--for three --scale 1") / intensity("--for three --scale 0.1") - 100.0).abs() < 1e-6);
}

#[test]
fn more_bones_than_bevy_takes_is_a_warning() {
    for (count, warnings) in [(255, 0), (256, 1)] {
        let sandbox = Sandbox::empty();
        let link = "define-part \"p{i}\" parent=root { fill-box at=(i, 0, 0) size=(1, 1, 1) color=#808080 }";
        sandbox.write("m.vxs", format!("define-part root\nfor i in 0..{count} {{\n{link}\n}}\n"));
        let answer = sandbox.ask("vxs export m.vxs --for bevy --skin --out m.glb", 0);
        assert_eq!(
            items(&answer["diagnostics"]).iter().filter(|own| own["code"] == "lost-in-export").count(),
            warnings
        );
    }
}

#[test]
fn a_humanoid_stands_in_a_t_pose_under_the_engine_s_names() {
    for (engine, [arm, hand, foot]) in [
        ("godot", ["LeftUpperArm", "LeftHand", "RightFoot"]),
        ("unity", ["LeftUpperArm", "LeftHand", "RightFoot"]),
        ("unreal", ["upperarm_l", "hand_l", "foot_r"]),
    ] {
        let glb = export_as_typed(HUMAN, &format!("--for {engine}")).0;
        let world = glb.world(&glb.locals(None));
        let [arm, hand, foot] = [arm, hand, foot].map(|name| world[glb.node(name).index()].translation);
        assert!((hand - arm).normalize().distance(DVec3::X) < 1e-4 && foot.x < 0.0 && glb.0.skins().len() == 1);
        assert!(glb.bounds()[0][1] == 0.0 && (glb.bounds()[1][1] - 1.75).abs() < 0.1, "{:?}", glb.bounds());
    }
    let (held, sandbox) = export_as_typed(HUMAN, "--for unity --origin grip_r");
    assert!(held.world(&held.locals(None))[held.node("grip_r").index()].translation.length() < 1e-5);
    let placing = |flags: &str| {
        items(&sandbox.ask(&format!("vxs export m.vxs --for godot --out m.glb {flags}"), 0)["choices"])[..2].to_vec()
    };
    assert_eq!(placing("--bake --animation walk --fps 2"), placing(""));
    sandbox.ok("vxs export m.vxs --out m.vrm");
    let vrm = Glb::read(&sandbox, "m.vrm");
    let bones = &vrm.0.extension_value("VRMC_vrm").unwrap()["humanoid"]["humanBones"];
    assert_eq!(bones["leftLowerLeg"]["node"], vrm.node("leftLowerLeg").index());
    assert_eq!(bones.as_object().unwrap().len(), 17);
    export_as_typed(CART, "").1.refuses("vxs export m.vxs --out m.vrm", 1, "missing-part");
}

/// The triangles of a script that is exported for printing, in hundredths of a millimetre.
fn printed(script: &str) -> Vec<[[i64; 3]; 3]> {
    let sandbox = export_as_typed(script, "").1;
    sandbox.ok("vxs export m.vxs --for print --out m.stl");
    let number = |bytes: &[u8], at: usize| (100.0 * f32::from_le_bytes(bytes.as_chunks().0[at])).round() as i64;
    let triangle = |bytes: &[u8]| [3, 6, 9].map(|corner| [0, 1, 2].map(|axis| number(bytes, corner + axis)));
    sandbox.bytes("m.stl")[84..].chunks(50).map(triangle).collect()
}

#[test]
fn a_print_is_one_manifold_with_z_up() {
    let cell = |x, y, z| format!("fill-box at=({x}, {y}, {z}) size=(1, 1, 1) color=#808080\n");
    let towers =
        "fill-box at=(0, 0, 0) size=(1, 10, 1) color=#ff0000\nfill-box at=(1, 0, 1) size=(1, 10, 1) color=#ff0000\n";
    assert_eq!(printed(towers).as_flattened().iter().map(|corner| corner[2]).max(), Some(1000));
    let jumbles = (0..6).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        String::from_iter((0..60).map(|_| cell(rng.u8(..4), rng.u8(..4), rng.u8(..4))))
    });
    for script in jumbles.chain([towers.into(), cell(0, 0, 0) + &cell(1, 1, 1), HUMAN.into()]) {
        // About each vertex, the triangles must make one fan that closes.
        let mut fans = HashMap::<_, HashMap<_, _>>::new();
        for [a, b, c] in printed(&script).into_iter().flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]) {
            assert_eq!(fans.entry(a).or_default().insert(b, c), None, "an edge has four faces in\n{script}");
        }
        for fan in fans.values() {
            let first = *fan.keys().next().unwrap();
            let around = std::iter::successors(Some(fan[&first]), |corner| (*corner != first).then(|| fan[corner]));
            assert_eq!(around.count(), fan.len(), "{script}");
        }
    }
}
