//! Models at the edges of the volume and of the limits.

use super::{assert_faults, cells, faults, lower, model, occupied};

fn compile_error(source: &str) -> &'static str {
    lower(source).into_program().expect("no errors").compile().map(drop).expect_err(source).code
}

#[test]
fn dents_do_not_depend_on_where_the_volume_ends() {
    let wedge = "fill-wedge at=(2, 0, 2) size=(12, 12, 12) deform=2 color=#ffffff";
    assert_eq!(occupied(&format!("volume size=(8, 5, 9)\n{wedge}")).len(), 131);
    let shapes = [
        wedge,
        "fill-sphere center=(7, 4, 8) r=7 deform=30% seed=4 color=#ffffff",
        "fill-cone center=(6, 0, 6) r=6 height=14 deform=2 hollow=2 color=#ffffff",
        "fill-box at=(0, 0, 0) size=(9, 9, 9) color=#ffffff\nfill-sphere center=(8, 5, 9) r=5 deform=2 mode=carve",
    ];
    for shape in shapes {
        let mut whole = occupied(&format!("volume size=(64, 64, 64)\n{shape}"));
        whole.retain(|&[x, y, z]| x < 8 && y < 5 && z < 9);
        assert_eq!(occupied(&format!("volume size=(8, 5, 9)\n{shape}")), whole, "{shape}");
    }
}

#[test]
fn the_largest_volume_is_still_a_volume_to_flood() {
    let flood = "flood-fill at=(0, 0, 0) color=#808080";
    assert_eq!(model(&format!("volume size=(2048, 3, 16)\n{flood}")).count(), 2048 * 3 * 16);
    assert_eq!(compile_error(&format!("volume size=(2048, 2048, 2048)\n{flood}")), "limit");
}

#[test]
fn a_query_in_a_long_loop_stays_within_the_steps() {
    let fill = "fill-box at=(mod(i, 200) * 4, 0, floor(i / 200) * 4) size=(4, 3, 4) color=#808080";
    assert_faults(
        &format!("for i in 0..30000 {{\n{fill}\nassert (bounds().size.y == 3 && count() == 48 * (i + 1))\n}}"),
        &[],
    );
}

#[test]
fn queries_after_each_operation_agree_with_the_finished_voxels() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut script =
        String::from("volume size=(200, 40, 200)\nfill-box at=(20, 3, 20) size=(150, 1, 150) color=#808080\n");
    for _ in 0..60 {
        let at = (rng.i64(-5..200), rng.i64(-2..30), rng.i64(-5..200));
        script += &match rng.usize(..7) {
            0 | 1 => format!("fill-box at={at:?} size=(9, 5, 3) color=#808080\n"),
            2 => format!("fill-cone center={at:?} r=4.5 height=6 rotate=(20deg, 0, 30deg) color=#808080\n"),
            3 => format!("clear-box at=(0, {}, 0) size=(200, 20, {})\n", at.1.max(4), at.2.abs()),
            4 => format!("fill-sphere center={at:?} r=20 mode=carve\n"),
            5 => format!("clear-voxel at={at:?}\n"),
            _ => "translate by=(1, 0, -1)\n".into(),
        };
        let finished = model(&script);
        let bounds = finished.bounds().unwrap();
        let show = |[x, y, z]: [i64; 3]| format!("({x}, {y}, {z})");
        let min = show(bounds.min);
        let end = show(bounds.end);
        script +=
            &format!("assert (count() == {} && bounds().min == {min} && bounds().end == {end})\n", finished.count());
    }
    assert_faults(&script, &[]);
}

#[test]
fn a_thick_shell_works_until_it_is_hopeless() {
    let shell =
        |r: u32, hollow: u32| format!("fill-sphere center=(1024, 1024, 1024) r={r} hollow={hollow} color=#808080");
    assert_eq!(
        cells(&model(&shell(20, 255))),
        cells(&model("fill-sphere center=(1024, 1024, 1024) r=20 color=#808080"))
    );
    assert_eq!(compile_error(&shell(1000, 255)), "limit");
}

#[test]
fn a_name_that_fails_on_another_system_gets_a_warning_that_names_it() {
    let lowered = lower(
        "define-part \"\u{e9}\"\ndefine-part \"e\u{301}\"\ndefine-part \"COM¹\"\ndefine-part \"conin$.x\"\ndefine-part com10",
    );
    assert_eq!(faults(&lowered), [2, 3, 4].map(|line| (line, "unportable-name")));
    let systems: Vec<_> = lowered.diagnostics.iter().filter_map(|warning| warning.message.split(',').next()).collect();
    assert_eq!(systems, ["on macOS", "on Windows", "on Windows"]);
}
