//! Scripts that use other scripts, the strings of level maps, and variants that follow shades.

use std::collections::BTreeSet;

use vxs_ir::{DAffine3, DVec3, Model, Role, point};
use vxs_lang::Options;

use super::{Files, assert_faults, cells, finish, lower_with, model, slice};

/// It reaches past its volume, and works on the whole of its part.
const CRATE: &str = "param wide = 2 min=1 whole=true\nparam paint = #ff0000\nvolume size=(wide, 2, 2)
fill-box at=(-5, 0, 0) size=(20, 1, 2) color=paint\ntranslate by=(0, 1, 0)\ndefine-variant sea from=paint to=#0000ff";
const CRANE: &str = "define-part base pivot=(1, 0, 1) { fill-box at=(0, 0, 0) size=(3, 9, 2) color=#808080 }
group rotate=(0, 20deg, 0) { define-joint lean part=base axis=z }
define-part arm parent=base pivot=(1, 9, 1) voxel=50% {
  fill-box at=(0.5, 9, 0) size=(1, 1.5, 9) color=#ff0000
  define-joint lift axis=x
  define-joint out kind=translation axis=z
  define-socket tip at=(1, 9, 9)
  define-lamp light at=(1, 11, 8) color=#ffffff
  define-collider boom
}
define-part tail parent=base { fill-box at=(1, 7, -12) size=(2, 2, 12) color=#00ff00 }
define-bend curl part=tail from=(2, 8, 0) to=(2, 8, -12)
define-part flag parent=arm { fill-box at=(1, 11, 2) size=(1, 4, 6) color=#0000ff }
define-cloth part=flag pin=[(1, 11, 2), (1, 11, 7)]
define-rope line from=tip to=base\nadd-spring joints=[curl]\nset-origin at=(1, 0, 1)
define-animation work period-ms=1000 {
  add-swing joints=[lift, lean, curl_y] value=20deg
  add-swing joints=[out] value=1
  add-event clank t-ms=300
}";

fn level(script: &str) -> Model {
    finish(lower_with(script, &[("crate.vxs", CRATE), ("crane.vxs", CRANE)], &[]))
}

#[test]
fn a_used_model_is_clipped_by_its_own_volume_and_placed_by_its_origin() {
    let row = |model: &Model, part: &str| {
        Vec::from_iter(cells(model)[part].keys().filter(|cell| cell[2] == 0).map(|&[x, y, _]| (x, y)))
    };
    let placed = level(
        "use \"./crate.vxs\" at=(8, 0, 0) as=a wide=4\nuse \"crate.vxs\" wide=3 variant=sea\nset-voxel at=(0, 0, 0) color=#00ff00",
    );
    assert_eq!(row(&placed, "a"), [(6, 1), (7, 1), (8, 1), (9, 1)]);
    assert_eq!(row(&placed, "model"), [(-1, 1), (0, 0), (0, 1), (1, 1)]);
    assert_eq!([&cells(&placed)["a"][&[8, 1, 0]], &cells(&placed)["model"][&[0, 1, 0]]], ["#ff0000", "#0000ff"]);
    assert!(!level("use \"crate.vxs\"\nuse \"crate.vxs\" at=(2, 0, 0)").program().is_rig());

    let lit = level("define-material lit color=#123456 glow=50%\nlet kind = \"crate\"\nuse \"{kind}.vxs\" paint=lit");
    assert!(lit.grids()[0].voxels().iter().all(|(_, own)| lit.palette()[*own].finish.glow == 50));
}

#[test]
fn a_copy_moves_as_its_model_does_however_it_is_turned() {
    let alone = model(CRANE).fully_alive().unwrap().into_owned();
    let places = |model: &Model, name: &str, time: f64| {
        let rig = model.rig();
        let pose = rig.pose_at(&rig.animations[0], time);
        let own = rig.part_ids().filter(|&part| rig.parts[rig.owner(part)].name == name).flat_map(|part| {
            let ((grid, fineness), matrix) = (model.grids()[part].shown(), pose[part]);
            grid.voxels()
                .into_iter()
                .map(move |(cell, _)| matrix.transform_point3((point(cell) + 0.5) * fineness.cell()))
        });
        Vec::from_iter(own)
    };
    let quarter = DAffine3::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let flip = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    for (fields, turn) in
        [("", DAffine3::IDENTITY), ("rotate=(0, 90deg, 0)", quarter), ("mirror=x rotate=(0, 90deg, 0)", quarter * flip)]
    {
        let both = level(&format!("use \"crane.vxs\" at=(30, 0, 5) {fields} as=a\nuse \"crane.vxs\" as=b"));
        assert_eq!((both.count(), both.rig().animations[0].events.len()), (2 * model(CRANE).count(), 1));
        let both = both.fully_alive().unwrap();
        let moved = DAffine3::from_translation(DVec3::new(30.0, 0.0, 5.0))
            * turn
            * DAffine3::from_translation(DVec3::new(-1.0, 0.0, -1.0));
        for (part, time, within) in [
            ("base", 250.0, 1e-6),
            ("arm", 310.0, 1e-6),
            ("tail", 700.0, 1e-6),
            ("line", 400.0, 0.6),
            ("flag", 0.0, 3.0),
        ] {
            let copy = places(&both, &format!("a_{part}"), time);
            let is_there = |place: &DVec3| copy.iter().any(|own| own.distance(moved.transform_point3(*place)) < within);
            assert!(places(&alone, part, time).iter().all(is_there), "{part} with `{fields}`");
        }
        let rig = both.rig();
        let lamp =
            rig.items.iter().find(|item| item.name == "a_light" && matches!(item.role, Role::Lamp { .. })).unwrap();
        assert!(lamp.frame.translation.distance(moved.transform_point3(DVec3::new(1.0, 11.0, 8.0))) < 1e-9);
        assert!(
            rig.items.iter().any(|item| item.name == "b_boom")
                && rig.sockets.iter().any(|socket| socket.name == "a_tip")
        );
    }
    let hung = level("use \"crane.vxs\" as=a own-animations=true\nuse \"crate.vxs\" socket=a_tip as=load");
    let rig = hung.rig();
    assert_eq!((rig.parts[rig.part("load").unwrap()].parent, &*rig.animations[0].name), (rig.part("a_arm"), "a_work"));
}

#[test]
fn a_model_that_cannot_be_used_is_refused_at_its_place() {
    let files = [
        ("crate.vxs", CRATE),
        ("crane.vxs", CRANE),
        ("fine.vxs", "volume voxels-per-metre=32\nset-voxel at=(0, 0, 0) color=#ffffff"),
        ("a.vxs", "use \"b.vxs\""),
        ("b.vxs", "\n\nuse \"a.vxs\""),
        ("module.vxs", "export let red = #ff0000"),
    ];
    for (script, code, file, line) in [
        ("\nuse \"a.vxs\"", "import-cycle", "b.vxs", 3),
        ("\nuse \"main.vxs\"", "import-cycle", "main.vxs", 2),
        ("\nuse \"fine.vxs\"", "volume-mismatch", "main.vxs", 2),
        ("\nuse \"module.vxs\"", "no-voxels", "main.vxs", 2),
        ("\nuse \"crate.vox\"", "bad-import", "main.vxs", 2),
        ("\nuse \"crate.vxs\" wode=3", "unknown-param", "main.vxs", 2),
        ("\nuse \"crate.vxs\" wide=2.5", "not-whole", "main.vxs", 2),
        ("\nuse \"crate.vxs\" wide=#ffffff", "wrong-type", "main.vxs", 2),
        ("\nuse \"crate.vxs\" variant=see", "unknown-variant", "main.vxs", 2),
        ("use \"crane.vxs\"\nuse \"crane.vxs\"", "redefinition", "main.vxs", 2),
        ("define-animation work period-ms=5\nuse \"crane.vxs\"", "redefinition", "main.vxs", 2),
    ] {
        let lowered = lower_with(script, &files, &[]);
        let [fault] = &lowered.diagnostics[..] else { panic!("{}", super::report(&lowered)) };
        let place = lowered.sources.locate(fault.span.unwrap());
        assert_eq!((fault.code, place.file, place.line), (code, file, line), "{script}");
    }
}

#[test]
fn a_level_s_check_leaves_a_model_s_own_faults_to_it() {
    let files = [(
        "bad.vxs",
        "fill-box at=(0, 0, 0) size=(4, 4, 4) color=#ff0000\nset-voxel at=(0, 9, 0) color=#ff0000\nset-origin at=(0, 0, 0)",
    )];
    let codes = |script: &str| {
        let level = finish(lower_with(script, &files, &[]));
        Vec::from_iter(vxs_ir::lint::run(&level).into_iter().map(|finding| finding.diagnostic.code))
    };
    assert_eq!(codes("use \"bad.vxs\" as=a"), [""; 0]);
    assert_eq!(codes("use \"bad.vxs\" as=a\nfill-box at=(2, 0, 0) size=(6, 4, 4) color=#0000ff"), ["z-fighting"]);
}

#[test]
fn strings_are_counted_indexed_and_looped_over_by_character() {
    let map = "let map = [\"é.█\", \"█é.\"]
for y in 0..len(map) { for x in 0..len(map[y]) { if map[y][x] != \".\" { set-voxel at=(x, y, 0) color=(if map[y][x] == \"é\" then #ff0000 else #0000ff) } } }
for letter in \"x█\" { assert letter == \"x\" || letter == \"█\" }";
    assert_eq!(slice(map).trim(), "br. r.b");
    assert_faults("let a = \"ab\"[2]", &[(1, "out-of-range")]);
    assert_faults("param count = 2.5 whole=true", &[(1, "not-whole")]);
}

#[test]
fn a_variant_is_what_the_script_would_be_with_the_new_colour() {
    let script = |paint: &str| {
        format!(
            "let paint = {paint}\ndefine-material plates style=grain color=paint metal=40%
define-material wall style=brick color=#906040 accent=lighten(paint, 10%)\ndefine-material lit color=darken(paint, 5%) glow=100%
let inks = [paint, darken(paint, 30%), lighten(darken(paint, 50%), 20%), mix(#ffff00, paint, 40%), plates, wall, lit, darken(#20a040, 30%)]
for nth in 0..len(inks) {{ fill-box at=(0, 8 * nth, 0) size=(16, 8, 2) color=inks[nth] }}
use \"crate.vxs\" at=(30, 0, 0) paint=darken(paint, 70%)\ndefine-variant red from=paint to=#b5372c"
        )
    };
    let compile = |text: String, variant: Option<&str>| {
        let mut options = Options::default();
        options.variant = variant.map(Into::into);
        let model = finish(vxs_lang::lower("main.vxs", text, &options, &mut Files(&[("crate.vxs", CRATE)])));
        let look = |(cell, own): (_, vxs_ir::MaterialId)| {
            (cell, model.palette()[own].color, model.palette()[own].finish.metal, model.palette()[own].finish.glow)
        };
        BTreeSet::from_iter(model.grids()[0].voxels().into_iter().map(look))
    };
    assert!(compile(script("#3563a8"), Some("red")) == compile(script("#b5372c"), None));
}
