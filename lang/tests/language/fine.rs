//! Parts with a tilt, or with cells of their own.

use vxs_ir::{DVec3, Model};

use super::{assert_faults, cells, model};

fn fine(voxel: &str, body: &str) -> Model {
    model(&format!("define-part p voxel={voxel} {{\n{body}\n}}"))
}

fn extent(model: &Model, part: usize) -> [[f64; 3]; 2] {
    model.grids()[part].posed_bounds(&model.rig().rest_pose()[part]).expect("voxels").map(|corner| corner.to_array())
}

#[test]
fn a_shape_keeps_its_place_and_size_in_finer_cells() {
    for shape in [
        "fill-box at=(2, 3, 4) size=(5, 6, 7)",
        "fill-sphere center=(3.5, 3.5, 3.5) r=4",
        "fill-cylinder center=(3.5, 2, 3.5) r=4 height=5 axis=y",
        "fill-beam from=(2, 2, 2) to=(2, 2, 9) width=3",
        "fill-prism at=(1, 1, 1) outline=[(0, 0), (6, 0), (6, 4), (0, 4)] height=3",
        "fill-lathe center=(3.5, 2, 3.5) profile=[(4, 0), (4, 5)]",
        "fill-loft sections=[(center=(4, 4, 0), size=(5, 3)), (center=(4, 4, 9), size=(5, 3))]",
        "fill-sheet thickness=1 points=[[(0, 5, 0), (9, 5, 0)], [(0, 5, 6), (9, 5, 6)]]",
    ] {
        let body = format!("group at=(3, 0, 1) mirror=x {{ {shape} color=#808080 }}");
        let [whole, half] = ["100%", "50%"].map(|voxel| fine(voxel, &body));
        assert_eq!(extent(&half, 0), extent(&whole, 0), "{shape}");
        assert!((half.grids()[0].shown().0.count() as f64 / whole.count() as f64 / 8.0 - 1.0).abs() < 0.1, "{shape}");
    }
}

#[test]
fn fractions_and_pixels_are_fine_cells() {
    let sliver = fine("25%", "fill-box at=(1.25, 0, -0.5) size=(0.25, 1, 0.75) color=#808080");
    assert_eq!((extent(&sliver, 0), sliver.count()), ([[1.25, 0.0, -0.5], [1.5, 1.0, 0.25]], 2));
    let eye = fine("50%", "stamp at=(2, 2, 2.5) rows=[\"###\"] legend=[\"#\", #000000]");
    assert_eq!(extent(&eye, 0), [[2.0, 2.0, 2.5], [3.5, 2.5, 3.0]]);
    let dot = "set-voxel at=(0.25, 0, 0) color=#808080";
    assert_faults(&format!("define-part p voxel=50% {{\n{dot}\n}}"), &[(2, "not-whole")]);
    assert_faults(&format!("define-part p voxel=25% {{\ndefine-part child {{\n{dot}\n}}\n}}"), &[(3, "not-whole")]);
    assert_faults("define-part p voxel=30%", &[(1, "out-of-range")]);
    assert_faults(
        "define-part p { set-voxel at=(0, 0, 0) color=#808080 }\ndefine-part p voxel=50%",
        &[(2, "redefinition")],
    );
}

#[test]
fn what_works_on_several_parts_keeps_the_fine_cells() {
    let parts = "define-part a voxel=50% { fill-box at=(0, 0, 0) size=(3.5, 1, 1) color=#ff0000 }
        define-part b parent=a voxel=50%
        define-part c parent=a { fill-box at=(0, 0, 0) size=(1, 1, 1) color=#00ff00 }\n";
    let taken = model(&format!(
        "{parts}fill-box part=b at=(2.5, 0, 0) size=(5, 1, 1) mode=take source=a\ncarve-part part=a source=[c]"
    ));
    assert_eq!([0, 1].map(|part| extent(&taken, part).map(|corner| corner[0])), [[1.0, 2.5], [2.5, 3.5]]);
    let painted = model(&format!(
        "{parts}fill-box part=\"*\" at=(0, 0, 0) size=(1, 1, 1) mode=paint color=#0000ff\nassert (bounds(\"a\").size.x == 4)"
    ));
    assert_eq!(Vec::from_iter(cells(&painted)["a"].values().map(|color| &color[1..3])), ["00", "ff", "ff", "ff"]);
}

#[test]
fn a_tilt_turns_a_straight_part_about_its_pivot() {
    let plume = "define-part plume_l pivot=(5, 10, 0) tilt=(0, 0, -30deg) { fill-box at=(4, 10, 0) size=(2, 8, 1) color=#ff0000 }";
    let model = model(&format!("symmetric plane=x at=0 {{ {plume} }}"));
    let pose = model.rig().rest_pose();
    assert_eq!(model.count(), 32);
    for (part, side) in [(0, 1.0), (1, -1.0)] {
        let tip = pose[part].transform_point3(DVec3::new(5.0 * side, 18.0, 0.0));
        assert!(tip.distance(DVec3::new(9.0 * side, 10.0 + 48f64.sqrt(), 0.0)) < 1e-9, "{tip}");
    }
}
