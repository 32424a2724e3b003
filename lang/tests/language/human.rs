//! `std/human`.

use vxs_ir::{DVec3, Model, PartId, lint};

use super::model;

fn human(fields: &str) -> Model {
    model(&format!("import \"std/human\" as people\nuse people.human {fields}\n"))
}

fn faults(model: &Model) -> Vec<String> {
    lint::run(model).into_iter().map(|finding| finding.diagnostic.message.to_string()).collect()
}

#[test]
fn it_has_the_standard_parts_sockets_and_clips() {
    let model = human("");
    let limbs = ["upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot"];
    let limbs = limbs.into_iter().flat_map(|limb| ["l", "r"].map(|side| format!("{limb}_{side}")));
    for name in ["hips", "spine", "chest", "neck", "head"].map(String::from).into_iter().chain(limbs) {
        assert!(model.rig().part(&name).is_some_and(|part| !model.grids()[part].is_empty()), "{name}");
    }
    for name in ["grip_l", "grip_r", "hat", "back"] {
        assert!(model.rig().sockets.iter().any(|socket| socket.name == name), "{name}");
    }
    for name in ["idle", "walk", "run", "strafe-left", "strafe-right", "jump", "attack", "hit", "death"] {
        assert!(model.rig().animation(name).is_some_and(|clip| clip.has_keys()), "{name}");
    }
}

#[test]
fn it_walks_upright_at_a_person_s_pace_and_lands_on_its_heel() {
    let model = human("size=40");
    let rig = model.rig();
    let walk = model.rig().animation("walk").expect("a walk");
    let metres_a_second = walk.travel.expect("a speed").ground_speed * 1.75 / 40.0;
    assert!((metres_a_second - 1.4).abs() < 0.1, "{metres_a_second}");
    let [head, foot] = ["head", "foot_l"].map(|name| rig.part(name).expect("a part"));
    let poses: Vec<_> = (0..50).map(|step| rig.pose_at(walk, f64::from(walk.period_ms * step) / 50.0)).collect();
    let at = |pose: &[vxs_ir::DAffine3], part: PartId| pose[part].transform_point3(rig.parts[part].pivot);
    assert!(poses.iter().any(|pose| at(pose, head).y > at(&rig.rest_pose(), head).y - 1.0));
    let landing = poses.iter().max_by(|a, b| at(a, foot).z.total_cmp(&at(b, foot).z)).expect("a pose");
    assert!((landing[foot].matrix3 * DVec3::Z).y > 0.1, "the toes are up");
}

#[test]
fn it_is_clean_at_every_size_and_build() {
    for fields in [
        "size=24 proportions=0% hairstyle=long outfit=jacket",
        "size=24 proportions=100% hairstyle=bun beard=full",
        "size=40 figure=slender hairstyle=ponytail outfit=t-shirt",
        "size=96 proportions=0% hairstyle=bob",
        "size=96 proportions=100% hairstyle=spiky outfit=plate beard=moustache",
    ] {
        assert_eq!(faults(&human(fields)), [""; 0], "{fields}");
    }
}

#[test]
fn one_who_stands_by_does_not_slide_in_another_s_clips() {
    let pair = "as=a size=24 own-animations=true\nuse people.human as=b size=32 at=(60, 0, 0) own-animations=true";
    assert_eq!(faults(&human(pair)), [""; 0]);
}
