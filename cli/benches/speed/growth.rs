//! How the time and the memory of a command grow when one thing has ten times its usual work.

use std::process::Command;

use super::measure::compare;
use super::{Bench, recorded};

/// What grows, the ending of the export, the usual `n`, and a script whose work is in proportion to `n`.
const CASES: [(&str, &str, usize, &str); 13] = [
    (
        "a loft's length",
        "glb",
        200,
        "fill-loft color=#808080 sections=[(center=(0, 0, 0), size=(40, 40), round=100%), \
         (center=(0, 9, n - 1), size=(60, 50), round=50%)]",
    ),
    (
        "a sheet's length",
        "glb",
        200,
        "fill-sheet color=#808080 points=[[(0, 0, 0), (60, 20, 0), (120, 0, 0)], [(0, 0, n), (60, 40, n), (120, 0, n)]]",
    ),
    (
        "blended limbs",
        "glb",
        20,
        "fill-box at=(0, 0, 0) size=(20, 10, 10 * n) color=#808080
         for i in 0..n { fill-capsule from=(10, 8, 10 * i + 5) to=(14, 24, 10 * i + 5) r=2 blend=3 color=#808080 }",
    ),
    (
        "rows of scales, a painted path and worn edges on a smooth body",
        "glb",
        200,
        "define-material skin color=#808080 smooth=true
         fill-cylinder center=(0, 0, 0) r=20 height=n axis=z color=skin
         scatter at=(-22, -22, 0) size=(45, 45, n) pattern=rows along=(0, 0, 1) spacing=5 {
           fill-box at=(-1, 0, -1) size=(3, 1, 3) color=#406040
         }
         paint-path points=[(20, 0, 0), (0, 20, n / 2), (-20, 0, n - 1)] color=#ff0000
         fill-box at=(-22, -22, 0) size=(45, 45, n) mode=paint where=edge color=#ffffff",
    ),
    (
        "fine parts",
        "glb",
        10,
        r#"for i in 0..n { define-part "p{i}" voxel=25% { fill-sphere center=(14 * mod(i, 10), 0, 14 * floor(i / 10)) r=(5 + i / n) color=#808080 } }"#,
    ),
    (
        "cloths",
        "glb",
        3,
        r#"define-part bar { fill-box at=(0, 24, 0) size=(26 * n, 1, 1) color=#808080 }
        for i in 0..n { define-part "flag{i}" parent=bar {
          fill-box at=(26 * i, 0, 0) size=(24, 24, 1) color=#c8372d
          define-cloth pin=[(26 * i, 23, 0), (26 * i + 23, 23, 0)]
        } }
        add-wind direction=(0, 0, 1)
        define-animation idle period-ms=2s"#,
    ),
    (
        "ropes",
        "glb",
        10,
        r#"define-part bar { fill-box at=(0, 40, 0) size=(4 * n, 1, 1) color=#808080 }
        for i in 0..n {
          define-socket "end{i}" part=bar at=(4 * i, 40, 0)
          define-rope "rope{i}" from="end{i}" to=(4 * i, 30, 40) slack=10% color=#8a6a42
        }
        add-wind direction=(1, 0, 0)
        define-animation idle period-ms=2s"#,
    ),
    (
        "bends",
        "glb",
        5,
        r#"define-part body { fill-box at=(0, 8, -2) size=(8 * n, 4, 2) color=#808080 }
        define-animation idle period-ms=2s
        for i in 0..n {
          define-part "tail{i}" parent=body { fill-box at=(8 * i, 8, 0) size=(4, 4, 30) color=#808080 }
          define-bend "curl{i}" part="tail{i}" from=(8 * i + 2, 10, 0) to=(8 * i + 2, 10, 30) segments=6
          add-swing animation=idle joints=["curl{i}_y"] value=20deg
        }"#,
    ),
    (
        "a sea's length",
        "glb",
        48,
        "define-part sea { fill-box at=(0, 0, 0) size=(48, 4, n) color=#2f8fbf }
         add-wave part=sea height=2 length=24
         define-animation idle period-ms=2s",
    ),
    (
        "particles",
        "glb",
        40,
        "define-part pot { fill-box at=(0, 0, 0) size=(4, 4, 4) color=#808080 }
         add-particles smoke place=pot count=n life-ms=1500 speed=10 size=[1, 4, 0] colors=[#666a72, #aab0b8]
         define-animation idle period-ms=2s",
    ),
    (
        "used scripts",
        "glb",
        100,
        r#"for i in 0..n { use "./prop.vxs" at=(20 * mod(i, 32), 0, 20 * floor(i / 32)) as="p{i}" }"#,
    ),
    ("an entity's cubes", "geo.json", 10, BALLS),
    ("a schematic's blocks", "schem", 10, BALLS),
];

const BALLS: &str = "for i in 0..n { fill-sphere center=(18 * i, 0, 0) r=8 color=hsl(i * 20deg, 50%, 50%) }";

pub(crate) fn run(bench: &Bench) {
    bench.write("prop.vxs", include_str!("../../templates/crate.vxs"));
    for (what, ending, usual, script) in CASES {
        bench.write("grown.vxs", format!("param n = 1\n{script}"));
        let export = |n: usize| bench.vxs(&format!("export grown.vxs --set n={n} --out grown{n}.{ending}"));
        ten_times(what, usual, [usual, 10 * usual].map(export));
    }
}

pub(crate) fn scaling(bench: &Bench) {
    let parts = |count: usize| {
        let part = |i: usize| {
            let parent = if i > 0 { format!(" parent=p{}", i / 2) } else { String::new() };
            format!(
                "define-part p{i}{parent} {{ fill-sphere center=({}, 8, {}) r=8 color=#808080 }}\n",
                8 + i % 16 * 15,
                8 + i / 16 * 15
            )
        };
        (0..count).map(part).collect()
    };
    let surface =
        |area: usize| format!("let r = {}\nfill-sphere center=(r, r, r) r=r color=#808080", (area / 19).isqrt());
    let cases =
        [("statements", 10_000, recorded as fn(usize) -> String), ("parts", 27, parts), ("faces", 200_000, surface)];
    for (what, usual, script) in cases {
        bench.write("usual.vxs", script(usual));
        bench.write("large.vxs", script(10 * usual));
        let build = |size: &str| bench.vxs(&format!("build {size}.vxs --renderer cpu"));
        ten_times(&format!("the {what}"), usual, ["usual", "large"].map(build));
    }
}

fn ten_times(what: &str, usual: usize, mut commands: [Command; 2]) {
    let [(time, memory), large] = compare(3, commands.each_mut());
    let [slower, larger] = [large.0 / time, large.1 / memory];
    println!("ten times {what}, from {usual}: {slower:.1}× the {time:.0} ms, and {larger:.1}× the {memory:.0} MB");
}
