//! The tree of nodes, its names, and where it stands.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

use super::super::{column, items};
use super::{compile, export, extras};

const TURRET: &str = "define-part hull pivot=(8, 0, 8) {
  fill-box at=(2, 1, 4) size=(12, 4, 8) color=#56684a
  define-part turret pivot=(8, 5, 7) {
    fill-box at=(6, 5, 5) size=(4, 2, 15) color=#8a6f4d
    define-joint turret axis=y min=-2 max=2
    define-joint pitch axis=x pivot=(8, 6, 9.5) min=-1 max=1
    define-joint recoil kind=translation axis=z min=-3 max=0
    define-joint shake axis=z drive=auto
    define-part muzzle pivot=(8, 6, 20)
    define-socket light at=(10, 6, 6) facing=(1, 0, 0) kind=lamp
  }
}
";

#[test]
fn parts_joints_and_sockets_are_nodes_at_their_pivots() {
    let (glb, _) = export(TURRET, "");
    let world = glb.world(&glb.locals(None));
    let places = [
        ("hull", [8.0, 0.0, 8.0]),
        ("turret", [8.0, 5.0, 7.0]),
        ("turret_joint", [8.0, 5.0, 7.0]),
        ("pitch", [8.0, 6.0, 9.5]),
        ("muzzle", [8.0, 6.0, 20.0]),
        ("light", [10.0, 6.0, 6.0]),
    ];
    places
        .iter()
        .for_each(|(name, place)| assert_eq!(world[glb.node(name).index()].translation.to_array(), *place, "{name}"));
    assert!(world[glb.node("light").index()].transform_vector3(DVec3::Z).distance(DVec3::X) < 1e-6);
    assert_eq!(glb.node("turret").children().filter_map(|child| child.name()).collect::<Vec<_>>(), ["muzzle", "light"]);
    let sockets = ["muzzle", "light"].map(|name| (glb.node(name).mesh().is_some(), extras(glb.node(name).extras())));
    assert_eq!(sockets, [(false, json!({"socket": true})), (false, json!({"socket": true, "kind": "lamp"}))]);
}

#[test]
fn setting_one_value_on_a_listed_node_drives_a_joint() {
    let script = format!(
        "{TURRET}group rotate=(0, 30deg, 0) {{ define-joint roll part=turret axis=z rest=0.1 offset=(1, 0, 0) orient=(0.4, 0, 0) }}"
    );
    let rig = compile(&script).rig().clone();
    let quarter = std::f64::consts::FRAC_PI_2;
    for (flags, scale, turn) in
        [("", 1.0, 0.0), ("--forward -z --scale 0.25", 0.25, 2.0 * quarter), ("--forward x --skin", 1.0, quarter)]
    {
        let (glb, sandbox) = export(&script, flags);
        let interface = sandbox.json("m.interface.json");
        assert_eq!(
            (&interface["name"], &interface["joints"]),
            (&json!("m"), &extras(glb.node("turret").extras())["joints"])
        );
        assert_eq!(column(&interface["joints"], "name"), ["turret", "pitch", "recoil", "roll"]);
        let placement = DAffine3::from_rotation_y(turn) * DAffine3::from_scale(DVec3::splat(scale));
        for entry in items(&interface["joints"]) {
            let joint = rig.joints.iter().position(|joint| entry["name"] == joint.name).unwrap();
            assert_eq!(
                [&entry["min"], &entry["max"], &entry["rest"]],
                [rig.joints[joint].min, rig.joints[joint].max, rig.joints[joint].rest]
            );
            let mut locals = glb.locals(None);
            let mut values = rig.rest_values();
            values[joint] = -0.6;
            let axis = DVec3::AXES["xyz".find(entry["axis"].as_str().unwrap()).unwrap()];
            let amount = entry["sign"].as_f64().unwrap() * entry["scale"].as_f64().unwrap() * values[joint];
            let node = glb.node(entry["jointNode"].as_str().unwrap()).index();
            let pivot: [f64; 3] = serde_json::from_value(entry["pivot"].clone()).unwrap();
            assert!(glb.world(&locals)[node].translation.distance(pivot.into()) < 1e-5);
            match entry["kind"] == "rotation" {
                true => locals[node].1 = DQuat::from_axis_angle(axis, amount),
                false => locals[node].0 = axis * amount,
            }
            let expected = (placement * rig.pose(&values)[2]).transform_point3(rig.parts[2].pivot);
            assert_eq!(entry["node"], "turret");
            assert!(
                glb.world(&locals)[glb.node("muzzle").index()].translation.distance(expected) < 1e-5,
                "{flags} {entry}"
            );
        }
    }
}

#[test]
fn names_stay_distinct_as_three_js_loads_them() {
    let parts = ["a b", "a_b", "a.b", "ab", "[ab]", "m", "m_scene", "ab_mesh", "skeleton", "a_b_part", "[]"];
    let define = |name: &&str| {
        format!(
            "define-part \"{name}\" {{\nset-voxel at=(0, 0, 0) color=#808080\ndefine-joint \"{name}\" axis=x orient=(1, 0, 0)\ndefine-socket \"{name}\" at=(0, 0, 0)\n}}\n"
        )
    };
    for flags in ["", "--skin"] {
        let (glb, _) = export(&parts.iter().map(define).collect::<String>(), flags);
        let names = glb
            .0
            .nodes()
            .map(|node| node.name())
            .chain(glb.0.meshes().map(|mesh| mesh.name()))
            .chain(glb.0.scenes().map(|scene| scene.name()));
        let loaded: Vec<_> =
            names.map(|name| name.unwrap().replace(' ', "_").replace(['[', ']', '.', ':', '/'], "")).collect();
        assert!(
            loaded.iter().collect::<HashSet<_>>().len() == loaded.len() && loaded.iter().all(|name| !name.is_empty()),
            "{loaded:?}"
        );
        for kept in ["a b", "a.b", "m", "m_scene", "ab_mesh", "skeleton", "a_b_part"] {
            assert!(extras(glb.node(kept).extras())["joints"][0]["name"] == kept);
        }
    }
}

#[test]
fn a_skin_is_one_primitive_beside_one_skeleton() {
    let (glb, _) = export(
        &format!("{TURRET}define-part loose\nset-voxel part=loose at=(0, 0, 0) color=#ffffff"),
        "--skin --origin center",
    );
    let roots: Vec<_> = glb.0.default_scene().unwrap().nodes().collect();
    let [skeleton, skinned] = &roots[..] else { panic!("{} roots", roots.len()) };
    assert_eq!(skinned.transform().matrix(), glam::Mat4::IDENTITY.to_cols_array_2d());
    assert_eq!(skinned.skin().unwrap().skeleton().unwrap().index(), skeleton.index());
    assert_eq!((glb.0.meshes().count(), skinned.mesh().unwrap().primitives().count()), (1, 1));
}

#[test]
fn scale_origin_and_forward_place_the_model() {
    let cases = [
        ("", [[2.0, 1.0, 4.0], [14.0, 7.0, 20.0]]),
        ("--scale 0.5 --origin corner", [[0.0; 3], [6.0, 3.0, 8.0]]),
        ("--origin centre", [[-6.0, -3.0, -8.0], [6.0, 3.0, 8.0]]),
        ("--origin bottom-center --forward +x", [[-8.0, 0.0, -6.0], [8.0, 6.0, 6.0]]),
        ("--forward -x", [[-20.0, 1.0, 2.0], [-4.0, 7.0, 14.0]]),
        ("--forward -z --origin corner --skin", [[0.0; 3], [12.0, 6.0, 16.0]]),
    ];
    cases.iter().for_each(|(flags, bounds)| assert_eq!(export(TURRET, flags).0.bounds(), *bounds, "{flags}"));
    let crate_ = "volume voxels-per-metre=10\nfill-box at=(10, 0, 0) size=(20, 10, 10) color=#808080";
    assert_eq!(super::export_as_typed(crate_, "").0.bounds(), [[-0.5, 0.0, -0.5], [1.5, 1.0, 0.5]]);
    let (centred, _) = export(crate_, "--origin center --scale 0.1");
    assert_eq!((centred.bounds()[1], centred.locals(None)[0].0), ([1.0, 0.5, 0.5], DVec3::ZERO));
}
