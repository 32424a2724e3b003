//! Smooth materials and fine parts, in every output.

use glam::Vec3;

use super::{Glb, Sandbox, export};

const BALL: &str = "define-material m color=#808080 smooth=true\nfill-sphere center=(-0.5, -0.5, -0.5) r=14 color=m\n";
const FINE: &str = "define-part body { fill-box at=(0, 0, 0) size=(2, 2, 2) color=#808080 }
define-part nose parent=body voxel=25% { fill-box at=(2, 0.5, 0) size=(1.25, 2.25, 1) color=#ff0000 }\n";

fn vertices(glb: &Glb) -> Vec<(Vec3, Vec3)> {
    let of = |primitive: gltf::Primitive| {
        let reader = primitive.reader(|_| glb.0.blob.as_deref());
        Vec::from_iter(
            reader.read_positions().unwrap().map(Vec3::from).zip(reader.read_normals().unwrap().map(Vec3::from)),
        )
    };
    glb.0.meshes().flat_map(|mesh| mesh.primitives()).flat_map(of).collect()
}

#[test]
fn a_smooth_ball_has_the_normals_of_a_ball_and_a_box_keeps_its_own() {
    let worst =
        |glb: &Glb| vertices(glb).iter().map(|(at, normal)| at.angle_between(*normal).to_degrees()).fold(0.0, f32::max);
    for flags in ["", "--mesh atlas", "--mesh watertight", "--skin"] {
        let (glb, _) = export(BALL, flags);
        assert!(worst(&glb) < 12.0, "{flags}: {}", worst(&glb));
        assert_eq!(vertices(&glb).iter().map(|(at, _)| at.abs()).reduce(Vec3::max), Some(Vec3::splat(14.0)));
    }
    let (_, sandbox) = export(BALL, "");
    sandbox.ok("vxs build m.vxs --out built");
    assert!(worst(&Glb::read(&sandbox, "built/mesh.glb")) < 12.0);
    let (glb, _) =
        export("define-material m color=#808080 smooth=true\nfill-box at=(0, 0, 0) size=(9, 3, 1) color=m", "");
    assert!(vertices(&glb).len() == 24 && vertices(&glb).iter().all(|(_, normal)| normal.abs().max_element() == 1.0));
}

#[test]
fn a_smooth_ball_shows_no_steps_in_pictures() {
    for style in ["preview", "studio"] {
        let roughness = |script: &str| {
            let sandbox = Sandbox::empty();
            sandbox.write("m.vxs", script);
            sandbox.ok(&format!("vxs render m.vxs --size 160 --view iso --style {style} --out m.png"));
            let pixels = crate::decode_any(&sandbox.bytes("m.png")).1;
            let middle = (55..105).flat_map(|y| (55..105).map(move |x| 160 * y + x));
            middle.map(|at| u32::from(pixels[at][1].abs_diff(pixels[at + 1][1]))).sum::<u32>()
        };
        assert!(3 * roughness(BALL) < roughness(&BALL.replace("smooth=true", "")), "{style}");
    }
}

#[test]
fn a_fine_part_is_the_right_size_in_every_output() {
    for flags in ["", "--merge", "--skin", "--nodes parts"] {
        assert_eq!(export(FINE, flags).0.bounds(), [[0.0; 3], [3.25, 2.75, 2.0]], "{flags}");
    }
    let (_, sandbox) = export(FINE, "");
    sandbox.ok("vxs build m.vxs --out built");
    let corners = vertices(&Glb::read(&sandbox, "built/meshes/nose.glb"));
    assert_eq!(corners.iter().map(|(at, _)| *at).reduce(Vec3::max), Some(Vec3::new(3.25, 2.75, 1.0)));
    let said = sandbox.ask("vxs export m.vxs --out m.vox", 0);
    assert!(said["diagnostics"].to_string().contains("finer ones of `nose` are sampled"), "{said}");
}

#[test]
fn a_recorder_takes_fractions_only_for_a_fine_part() {
    let sandbox = Sandbox::with_config("");
    sandbox.ok("voxel-anim define-part --name body");
    sandbox.ok("voxel-anim define-part --name nose --parent body --voxel 50%");
    let sliver = "fill-box --at 1.5,0,0 --size 1,1,0.5 --color '#ff0000'";
    sandbox.ok(&format!("voxel-anim --part nose {sliver}"));
    sandbox.refuses(&format!("voxel-anim --part body {sliver}"), 2, "not-whole");
    sandbox.ok("voxel-anim render");
    assert_eq!(sandbox.ask("voxel-anim validate", 0)["voxelCount"], 2);
}

#[test]
fn the_ruler_of_a_slice_reads_downward_below_zero_too() {
    let (_, sandbox) = export("fill-box at=(-11, 0, 0) size=(13, 1, 1) color=#808080", "");
    let said = sandbox.ok("vxs inspect m.vxs --slice z=0").out;
    let ruler = Vec::from_iter(said.lines().skip(1).take(3).map(|line| line[5..].trim_end()));
    assert_eq!(ruler, ["--", "11---------", "1098765432101"]);
}
