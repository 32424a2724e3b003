//! Rigs inside transforms and instances, and their lowering for classic readers.

use fastrand::Rng;
use vxs_ir::interchange::action_log;
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{DAffine3, DVec3, Model, PartId, Transform};
use vxs_lang::ClassicModel;

use super::{assert_faults, assert_same, cells, model};

fn pose(model: &Model, time: f64) -> Vec<DAffine3> {
    model.rig().pose_at(&model.rig().animations[0], time)
}

/// The model that a classic reader gets from our rig.json and action logs.
fn through_classic_files(model: &Model) -> Model {
    let rig = RigFile::parse(&RigFile::from_rig(model.rig()).to_json()).expect("our own JSON");
    assert!(rig.joints.iter().all(|joint| joint.pivot.iter().all(|part| part.fract() == 0.0)));
    let log = |index| {
        action_log::parse(&action_log::to_json(&action_log::entries(model.program(), index, 0).expect("short")))
            .expect("our own JSON")
    };
    let logs = PartId::enumerate(&rig.parts).map(|(index, part)| (Some(part.name.clone()), log(index))).collect();
    super::model(&ClassicModel { size: Some(model.size()), rig, logs, ..Default::default() }.to_script())
}

fn random_arm(rng: &mut Rng) -> String {
    let mut arm = String::new();
    for (part, parent) in [("upper", ""), ("lower", "parent=upper")] {
        let mut triple = || format!("({}, {}, {})", rng.f64() - 0.5, rng.f64() * 2.0, rng.f64());
        let pivot = triple();
        let offset = triple();
        let orient = triple();
        let kind = ["rotation", "translation"][rng.usize(0..2)];
        let axis = ["x", "y", "z"][rng.usize(0..3)];
        arm += &format!(
            "define-part {part} {parent}
            define-joint {part} part={part} kind={kind} axis={axis} pivot={pivot} offset={offset} orient={orient} min=-0.3 max=0.9 rest=0.2
            add-keyframe animation=a joint={part} t-ms=0 value=-0.5 out-handle=(200, 0.7)
            add-keyframe animation=a joint={part} t-ms=1000 value=1.2 in-handle=(-100, 0.4)\n"
        );
    }
    arm
}

#[test]
fn a_transformed_rig_moves_as_the_transform_of_the_plain_one() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let is_oblique = seed % 2 == 0;
        let angles = [(); 3]
            .map(|()| if is_oblique { rng.f64() * 6.0 } else { f64::from(rng.u8(0..4)) * std::f64::consts::FRAC_PI_2 });
        let scale = [1.0, 2.5][rng.usize(0..2)];
        let flipped = rng.usize(0..4);
        let arm = random_arm(rng);
        let mirror = ["mirror=x", "mirror=y", "mirror=z", ""][flipped];
        let [x, y, z] = angles;
        let head = "volume size=(9, 9, 9)\ndefine-animation a period-ms=1000";
        let placed =
            model(&format!("{head}\ngroup at=(3, 4.5, 5) rotate=({x}, {y}, {z}) scale={scale} {mirror} {{\n{arm}}}"));
        let plain = model(&format!("{head}\n{arm}"));
        let classic = through_classic_files(&placed);

        let stretch = DVec3::from_array([0, 1, 2].map(|axis| if axis == flipped { -scale } else { scale }));
        let frame = DAffine3::from_mat3_translation(Transform::rotation(angles.into()), DVec3::new(3.0, 4.5, 5.0))
            * DAffine3::from_scale(stretch);
        for time in [0.0, 130.0, 480.0, 990.0] {
            for (part, plain) in pose(&plain, time).into_iter().enumerate() {
                let expected = frame * plain * frame.inverse();
                assert!(pose(&placed, time)[part].abs_diff_eq(expected, 1e-7), "seed {seed} at {time}");
                assert!(pose(&classic, time)[part].abs_diff_eq(expected, 1e-7), "seed {seed} at {time}, lowered");
            }
        }
    }
}

#[test]
fn a_fractional_pivot_lowers_to_whole_pivots_for_classic_readers() {
    let rig = RigFile::from_rig(
        model("define-part a pivot=(-1.25, 2, 3.5)\ndefine-joint j part=a axis=y offset=(1, 0, 0)").rig(),
    );
    let [joint, fixed] = &rig.joints[..] else { panic!("{} joints", rig.joints.len()) };
    assert_eq!((joint.pivot, joint.offset), ([-2.0, 2.0, 3.0], Some([1.75, 0.0, 0.5])));
    assert_eq!((fixed.offset, fixed.min, fixed.max), (Some([-0.75, 0.0, -0.5]), 0.0, 0.0));
    assert_eq!(RigFile::parse(&rig.to_json()).unwrap().parts[0].pivot(), [-1.25, 2.0, 3.5]);
}

#[test]
fn action_logs_replay_to_the_same_cells() {
    for placement in
        ["", "mirror=x", "rotate=(90deg, 0, 180deg)", "rotate=(0.4, 0.3, 0.9) scale=1.7", "scale=(2, 1, 0.5)"]
    {
        let edits = if placement.contains("scale") {
            ""
        } else {
            "mirror plane=x at=1\ntranslate by=(1, 2, 0)\ncopy-box at=(0, 0, 0) size=(4, 4, 4) by=(0, 5, 1)"
        };
        let source = format!(
            "volume size=(40, 40, 40)\ngroup at=(20, 20, 20) {placement} {{\ndefine-part a {{
            fill-ellipsoid center=(-2, 0, 1) radii=(7, 3, 5) color=#000001\nstroke-box at=(-5, -5, -5) size=(9, 8, 7) color=#000002
            line from=(-9, 2, 0) to=(3, 9, 4) color=#000003\nfill-cylinder center=(0, 1, 2) r=2 height=9 axis=z color=#000002
            clear-box at=(-3, -1, -9) size=(2, 3, 20)\nclear-voxel at=(0, 0, 0)\nreplace-color from=#000002 to=#000004\n{edits}\n}}\n}}"
        );
        let model = model(&source);
        assert!(model.count() > 300 && cells(&through_classic_files(&model)) == cells(&model), "{placement}");
    }
}

#[test]
fn symmetric_swaps_sides_and_defines_the_rest_once() {
    let source = "define-animation a period-ms=100\nsymmetric plane=x at=5 {
        define-part body pivot=(4, 0, 0) {
          set-voxel at=(0, 0, 0) color=(if mirrored then #000002 else #000001)
          define-joint lean axis=z max=0.5
          define-part leg_l_top pivot=(1, 2, 3) { define-joint l_hip axis=y min=-0.1 max=0.4 rest=0.2\ndefine-joint knee_l axis=x min=0 max=1 }
        }
        with animation=a t-ms=0 value=0.3 { add-keyframe joint=l_hip out-handle=(9, 1)\nadd-keyframe joint=lean\nadd-keyframe joint=knee_l }
        }\nadd-keyframe animation=a joint=r_hip t-ms=50 value=0.1";
    let plain = "define-animation a period-ms=100\ndefine-part body pivot=(4, 0, 0)
        set-voxel part=body at=(0, 0, 0) color=#000001\nset-voxel part=body at=(9, 0, 0) color=#000002
        define-part leg_l_top parent=body pivot=(1, 2, 3)\ndefine-part leg_r_top parent=body pivot=(9, 2, 3)
        define-joint lean part=body axis=z max=0.5
        define-joint l_hip part=leg_l_top axis=y min=-0.1 max=0.4 rest=0.2\ndefine-joint knee_l part=leg_l_top axis=x min=0 max=1
        define-joint r_hip part=leg_r_top axis=y min=-0.4 max=0.1 rest=-0.2\ndefine-joint knee_r part=leg_r_top axis=x min=0 max=1
        with animation=a t-ms=0 value=0.3 {
          add-keyframe joint=l_hip out-handle=(9, 1)\nadd-keyframe joint=lean\nadd-keyframe joint=knee_l
          add-keyframe joint=r_hip value=-0.3 out-handle=(9, -1)\nadd-keyframe joint=knee_r\nadd-keyframe joint=r_hip t-ms=50 value=0.1
        }";
    assert_same(source, plain);
}

#[test]
fn instances_rename_what_they_define_and_prefer_their_own_names() {
    let component = "component leg {\nadd-keyframe animation=walk joint=hip t-ms=0 value=1\ndefine-joint hip part=thigh axis=x
        define-part foot parent=thigh\ndefine-part thigh parent=body\n}\ndefine-part body\ndefine-part thigh\ndefine-animation walk period-ms=9";
    let instance = |name: &str| {
        format!("define-part {name}_foot parent={name}_thigh\ndefine-part {name}_thigh parent=body\ndefine-joint {name}_hip part={name}_thigh axis=x
            add-keyframe animation=walk joint={name}_hip t-ms=0 value=1\n")
    };
    let plain = format!(
        "define-part body\ndefine-part thigh\ndefine-animation walk period-ms=9\n{}{}",
        instance("a"),
        instance("b")
    );
    assert_same(&format!("{component}\nuse leg as=a\nuse leg as=b"), &plain);
    assert_faults("component c {\ndefine-part p\n}\nuse c\nuse c", &[(2, "redefinition")]);
    assert_faults(
        "component c { define-part p }\ncomponent d {\nuse c as=x\ndefine-part x_p {}\n}\nuse d as=a\nuse d as=b",
        &[],
    );
}

#[test]
fn a_component_attaches_along_a_socket() {
    let source = "component rod { fill-box at=(0, 0, 0) size=(1, 1, 4) color=#000001 }\ndefine-part body
        symmetric plane=x at=10 { define-socket hand_l part=body at=(14, 3, 5) facing=(1, 0, 0) }
        define-socket top part=body at=(2, 2, 2) facing=(0, 5, 0)\nuse rod socket=top\nsymmetric plane=x at=10 { use rod socket=hand_l }";
    let plain = "define-part body\nwith part=body color=#000001 { fill-box at=(2, 2, 1) size=(1, 4, 1)
        fill-box at=(14, 3, 4) size=(4, 1, 1)\nfill-box at=(2, 3, 4) size=(4, 1, 1) }";
    assert_eq!(cells(&model(source)), cells(&model(plain)));
}

#[test]
fn what_a_joint_leaves_out_is_settled_at_the_end() {
    let source = "define-part a\ndefine-joint turn part=a axis=y\ndefine-joint slide part=a kind=translation axis=y
        define-animation m period-ms=9 { with t-ms=0 { add-keyframe joint=turn value=7\nadd-keyframe joint=slide value=-2 } }\nset-pivot part=a at=(1, 2, 3)";
    let model = model(source);
    let joints: Vec<_> =
        model.rig().joints.iter().map(|joint| (joint.pivot.to_array(), joint.min, joint.max)).collect();
    assert_eq!(joints, [([1.0, 2.0, 3.0], -std::f64::consts::PI, 7.0), ([1.0, 2.0, 3.0], -2.0, 0.0)]);
}

#[test]
fn std_motion_follows_its_curves() {
    let sampled = |call: &str, time: f64| {
        let model = model(&format!(
            "import \"std/motion\"\ndefine-joint j axis=x\ndefine-animation a period-ms=800 {{ use motion.{call} joint=\"j\" period=800 }}"
        ));
        model.rig().values_at(&model.rig().animations[0], time)[0]
    };
    let tau = std::f64::consts::TAU;
    for time in [0.0, 37.0, 250.0, 612.0] {
        assert!(
            (sampled("swing by=2 around=1 lag=25%", time) - (1.0 + 2.0 * (tau * (time / 800.0 - 0.25)).sin())).abs()
                < 0.005
        );
        assert!((sampled("spin turns=2", time) - 2.0 * tau * time / 800.0).abs() < 1e-9);
    }
    assert_eq!([0.0, 80.0].map(|time| sampled("kick by=-1", time)), [0.0, -1.0]);
}

#[test]
fn names_that_are_never_defined_keep_their_places_in_rig_json() {
    let source = "define-part a parent=lost\ndefine-joint j part=gone axis=x\ndefine-joint k part=a axis=x
        define-animation m period-ms=9 { for joint in [\"j\", \"nowhere\", \"k\"] { add-keyframe joint=(joint) t-ms=0 value=1 } }";
    let lowered = super::lower(source);
    let file = vxs_ir::interchange::rig_json::RigFile::from_rig(lowered.partial_rig());
    assert_eq!([file.parts[0].parent.as_deref(), Some(&file.joints[0].part)], [Some("lost"), Some("gone")]);
    assert_eq!(Vec::from_iter(file.animations[0].tracks.iter().map(|track| &track.joint)), ["j", "nowhere", "k"]);
}
