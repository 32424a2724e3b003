//! Space has no corner: a model at negative coordinates, or far away, is the same model.

use super::voxels::Cells;
use super::{Sandbox, column};

/// It crosses bricks, and uses each kind of sculpting that does not depend on where it is.
const SHAPES: &str = "define-part base pivot=(9, 0, 9) {
  fill-sphere center=(9, 9, 9) r=9 color=#c04020 hollow=2
  fill-capsule from=(2, 3, 2) to=(30, 11, 20) r=2.5 color=#2080fc
  fill-cylinder center=(9, 0, 9) r=4 height=24 axis=y color=#808080
  clear-box at=(7, 20, 7) size=(3, 9, 3)
  group at=(9, 4, 9) rotate=(0, 30deg, 0) { fill-box at=(0, 0, 0) size=(19, 2, 3) color=#20c040 }
  grow color=#f0f0f0 at=(0, 22, 0) size=(20, 4, 20)
  copy-box at=(28, 9, 18) size=(3, 3, 3) by=(0, 3, 0)
  define-part arm pivot=(9, 22, 9) {
    fill-box at=(10, 22, 8) size=(12, 2, 2) color=#fcfc00
    define-joint lift axis=z
  }
}
define-animation wave period-ms=500 { add-swing joints=[lift] value=20deg around=25deg }
";

fn moved(cells: Cells, by: [i64; 3]) -> Cells {
    cells.into_iter().map(|(cell, color)| ([0, 1, 2].map(|i| cell[i] + by[i]), color)).collect()
}

#[test]
fn a_model_is_the_same_wherever_it_is() {
    let sandbox = Sandbox::empty();
    let write = |name: &str, [x, y, z]: [i64; 3], has_volume: bool| {
        let volume = if has_volume { format!("volume at=({x}, {y}, {z}) size=(40, 40, 40)") } else { String::new() };
        sandbox.write(name, format!("{volume}\ngroup at=({x}, {y}, {z}) {{\n{SHAPES}}}\n"));
    };
    write("home.vxs", [0; 3], true);
    let home = sandbox.cells("home.vxs");
    let triangles = |file: &str| {
        sandbox.ask(&format!("vxs export {file} --out m.glb --mesh watertight"), 0)["triangleCount"].take()
    };
    let picture = |file: &str, flags: &str| {
        sandbox.ok(&format!("vxs render {file} --renderer cpu --size 96 --out m.png {flags}"));
        super::decode_any(&sandbox.bytes("m.png")).1.iter().filter(|pixel| pixel[3] > 200).count()
    };
    for (at, has_volume) in [([-13, -7, -21], false), ([-13, -7, -21], true), ([-29_000, 5, 20_001], true)] {
        write("away.vxs", at, has_volume);
        assert_eq!(sandbox.cells("away.vxs"), moved(home.clone(), at), "{at:?}");
        assert_eq!(triangles("away.vxs"), triangles("home.vxs"));
        assert_eq!(
            column(&sandbox.ask("vxs check away.vxs", 0)["diagnostics"], "code"),
            column(&sandbox.ask("vxs check home.vxs", 0)["diagnostics"], "code")
        );
        for (there, here) in [(String::new(), ""), (format!("--slice x={}", at[0] + 9), "--slice x=9")] {
            assert!(picture("away.vxs", &there).abs_diff(picture("home.vxs", here)) < 20, "{at:?} {here}");
        }
        sandbox.ok("vxs export away.vxs --out away.vox");
        sandbox.ok("vxs import away.vox --out back.vxs --force");
        assert_eq!(sandbox.cells("back.vxs"), moved(home.clone(), at));
        for file in ["home", "away"] {
            sandbox.ok(&format!("vxs export {file}.vxs --time 125 --out {file}.vox"));
        }
        assert_eq!(sandbox.cells("away.vox"), moved(sandbox.cells("home.vox"), at));
        for format in ["qb", "kv6", "kvx", "png", "rvc"].into_iter().filter(|_| has_volume) {
            let [home, away] = ["home", "away"].map(|file| {
                sandbox.ok(&format!("vxs export {file}.vxs --out m.{format}"));
                sandbox.cells(&format!("m.{format}"))
            });
            assert!(home == away && !home.is_empty(), "{format}");
        }
    }
}

#[test]
fn a_workspace_s_volume_stays_at_the_origin() {
    let sandbox = Sandbox::new();
    sandbox.ok("voxel fill-box --at=-2,0,0 --size 4,1,1 --color '#808080'");
    assert_eq!(sandbox.ask("voxel inspect", 0)["voxelCount"], 2);
    sandbox.write("actions.vxs", sandbox.text("actions.vxs").replace("volume ", "volume at=(-2, 0, 0) "));
    sandbox.refuses("voxel check", 1, "volume-mismatch");
}
