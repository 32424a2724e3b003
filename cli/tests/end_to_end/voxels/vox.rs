//! MagicaVoxel's files.

use serde_json::json;

use super::{Cells, Sandbox, at_origin, column, words};

fn chunk(tag: &str, content: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &words(&[content.len() as i32, 0]), content].concat()
}

fn file(version: i32, chunks: &[Vec<u8>]) -> Vec<u8> {
    [b"VOX ".into(), words(&[version]), b"MAIN".into(), words(&[0, chunks.concat().len() as i32]), chunks.concat()]
        .concat()
}

fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    [chunk("SIZE", &words(&size)), chunk("XYZI", &[&words(&[voxels.len() as i32]), voxels.as_flattened()].concat())]
        .concat()
}

/// Entry i is the colour (i, 0, 0).
fn reds() -> Vec<u8> {
    chunk("RGBA", &(0..=255).flat_map(|red| [red, 0, 0, 255]).collect::<Vec<_>>())
}

fn dictionary(pairs: &[(&str, &str)]) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|(key, value)| [key, value]);
    words(&[pairs.len() as i32])
        .into_iter()
        .chain(texts.flat_map(|text| [words(&[text.len() as i32]), text.as_bytes().into()].concat()))
        .collect()
}

fn transform(id: i32, own: &[(&str, &str)], [child, layer]: [i32; 2], frame: &[(&str, &str)]) -> Vec<u8> {
    chunk("nTRN", &[words(&[id]), dictionary(own), words(&[child, -1, layer, 1]), dictionary(frame)].concat())
}

fn group(id: i32, children: &[i32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[id, 0, children.len() as i32]), words(children)].concat())
}

fn shape(id: i32, model: i32) -> Vec<u8> {
    chunk("nSHP", &words(&[id, 0, 1, model, 0]))
}

fn reds_at(cells: &[([i64; 3], u8)]) -> Cells {
    cells.iter().map(|&(cell, red)| (cell, format!("#{red:02x}0000"))).collect()
}

#[test]
fn instances_land_on_the_right_cells_in_all_48_orientations() {
    let sandbox = Sandbox::empty();
    for size in [[3, 4, 5], [4, 5, 2]] {
        let voxels = [[0, 0, 0, 2], [2, 0, 0, 3], [0, 3, 0, 4], [1, 1, 1, 5]];
        let mut chunks = vec![model(size, &voxels), reds(), transform(0, &[], [1, -1], &[]), shape(2, 0)];
        let mut children = Vec::new();
        let mut expected = Vec::new();
        for (columns, signs) in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
            .into_iter()
            .flat_map(|columns| (0..8).map(move |signs| (columns, signs)))
        {
            let id = 3 + children.len() as i32;
            let moved = [9 * children.len() as i64 - 200, -7, 3];
            let frame =
                [("_r", (columns[0] | columns[1] << 2 | signs << 4).to_string()), ("_t", format!("{} -7 3", moved[0]))];
            chunks.push(transform(id, &[], [2, 0], &frame.each_ref().map(|(key, value)| (*key, value.as_str()))));
            children.push(id);
            for voxel in voxels {
                let [x, y, z] = [0, 1, 2].map(|row| {
                    let centred = f64::from(voxel[columns[row]]) + 0.5 - f64::from(size[columns[row]] / 2);
                    (if signs >> row & 1 == 1 { -centred } else { centred }).floor() as i64 + moved[row]
                });
                expected.push(([x, z, -y], voxel[3] - 1));
            }
        }
        chunks.push(group(1, &children));
        sandbox.write("m.vox", file(150, &chunks));
        assert_eq!(sandbox.cells("m.vox --canvas=false"), at_origin(reds_at(&expected)));
    }
}

#[test]
fn groups_keep_their_names_nesting_and_transforms_and_hidden_things_stay_out() {
    let sandbox = Sandbox::empty();
    let chunks = [
        model([1; 3], &[[0, 0, 0, 10]]),
        reds(),
        transform(0, &[], [1, -1], &[]),
        group(1, &[2, 6, 7, 8]),
        transform(2, &[("_name", "arm/l")], [3, 0], &[("_t", "10 0 0")]),
        group(3, &[4]),
        transform(4, &[("_name", "hand")], [5, 0], &[("_t", "1 -2 3")]),
        shape(5, 0),
        transform(6, &[("_name", "body")], [5, 0], &[]),
        transform(7, &[("_hidden", "1")], [5, 0], &[("_t", "1 0 0")]),
        transform(8, &[], [5, 1], &[("_t", "2 0 0")]),
        chunk("LAYR", &[words(&[1]), dictionary(&[("_hidden", "1")]), words(&[-1])].concat()),
    ];
    sandbox.write("m.vox", file(150, &chunks));
    sandbox.ok("vxs import m.vox --out m.vxs");
    sandbox.ok("vxs export m.vxs --out again.vox");
    for name in ["m.vox", "m.vxs", "again.vox"] {
        let parts = &sandbox.ask(&format!("vxs inspect {name}"), 0)["parts"];
        assert_eq!(
            json!([column(parts, "name"), column(parts, "parent")]),
            json!([["arm_l", "hand", "body"], [null, "arm_l", null]])
        );
        assert_eq!(sandbox.cells(name), reds_at(&[([0, 0, 0], 9), ([11, 3, 2], 9)]));
    }
    assert_eq!(sandbox.cells("m.vox --hidden").len(), 4);
}

#[test]
fn palettes_versions_and_unknown_chunks() {
    let sandbox = Sandbox::empty();
    let two = model([2, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 255]]);
    let reversed = chunk("IMAP", &(0..=255).rev().collect::<Vec<_>>());
    sandbox.write("m.vox", file(200, &[chunk("NEW?", b"abc"), two.clone(), reds(), reversed]));
    assert_eq!(sandbox.cells("m.vox"), reds_at(&[([0, 0, 0], 0), ([1, 0, 0], 254)]));
    assert!(sandbox.ok("vxs inspect m.vox").out.starts_with("MagicaVoxel .vox, version 200\n"));
    sandbox.write("m.vox", file(150, &[two]));
    assert_eq!(Vec::from_iter(sandbox.cells("m.vox").into_values()), ["#ffffff", "#111111"]);
}

#[test]
fn frames_stay_frames() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "m.vox",
        file(
            150,
            &[chunk("PACK", &words(&[2])), model([2; 3], &[[0, 0, 0, 2]]), model([2; 3], &[[1, 0, 1, 3]]), reds()],
        ),
    );
    assert_eq!(sandbox.cells("m.vox"), reds_at(&[([0, 0, 1], 1)]));
    sandbox.ok("vxs export m.vox --time 150 --out second.qb");
    assert_eq!(sandbox.cells("second.qb"), reds_at(&[([1, 1, 1], 2)]));
}

#[test]
fn large_extents_are_split_and_come_back_whole() {
    let sandbox = Sandbox::empty();
    for extent in [255, 256, 257, 513] {
        let lines = [(extent, 1, 1), (1, extent, 1), (1, 1, extent)]
            .map(|size| format!("fill-box at=(0, 0, 0) size={size:?} color=#{:06}\n", size.0 + 2 * size.1));
        sandbox.write("a.vxs", lines.concat());
        sandbox.ok("vxs export a.vxs --out m.vox");
        assert_eq!(sandbox.cells("m.vox"), sandbox.cells("a.vxs"));
        let theirs = dot_vox::load_bytes(&sandbox.bytes("m.vox")).unwrap();
        assert!(theirs.models.iter().all(|model| model.size.x.max(model.size.y).max(model.size.z) <= 256));
        assert_eq!(theirs.models.iter().map(|model| model.voxels.len()).sum::<usize>(), 3 * extent - 2);
    }
}

#[test]
fn glass_metal_and_glow_reach_the_file_and_come_back() {
    let sandbox = Sandbox::empty();
    let finishes = ["glass=40%", "metal=80% roughness=20%", "glow=70%"];
    let lines = finishes.iter().zip(0..).map(|(finish, x)| {
        format!("define-material m{x} color=#ff0000 {finish}\nset-voxel at=({x}, 0, 0) color=m{x}\n")
    });
    sandbox.write("a.vxs", lines.collect::<String>());
    sandbox.ok("vxs export a.vxs --out m.vox");
    let theirs = dot_vox::load_bytes(&sandbox.bytes("m.vox")).unwrap();
    let mut kinds: Vec<_> = theirs.materials.iter().filter_map(dot_vox::Material::material_type).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["_emit", "_glass", "_metal"]);
    sandbox.ok("vxs import m.vox --out b.vxs");
    assert!(finishes.iter().all(|finish| sandbox.text("b.vxs").contains(finish)));
}

#[test]
fn a_file_without_a_palette_has_the_colours_that_dot_vox_gives_it() {
    let sandbox = Sandbox::empty();
    let row = Vec::from_iter((0..255).map(|x| [x, 0, 0, x + 1]));
    sandbox.write("m.vox", file(150, &[model([255, 1, 1], &row)]));
    let listed = sandbox.ask("vxs inspect m.vox --voxels", 0);
    let ours = super::items(&listed["parts"][0]["voxels"]).iter().map(|voxel| voxel[3].as_str().unwrap());
    let theirs =
        dot_vox::DEFAULT_PALETTE[..255].iter().map(|color| format!("#{:02x}{:02x}{:02x}", color.r, color.g, color.b));
    assert_eq!(ours.collect::<Vec<_>>(), theirs.collect::<Vec<_>>());
}

#[test]
fn lies_are_refused_where_they_stand() {
    let sandbox = Sandbox::empty();
    let huge = [chunk("SIZE", &words(&[1; 3])), chunk("XYZI", &words(&[i32::MAX]))].concat();
    let cycle = [model([1; 3], &[]), transform(0, &[], [0, -1], &[])].concat();
    for (chunks, place) in [(huge, "byte 60"), (model([1; 3], &[[0, 1, 0, 1]]), "byte 60"), (cycle, "byte 72")] {
        sandbox.write("m.vox", file(150, &[chunks]));
        let error = sandbox.refuses("vxs inspect m.vox", 1, "bad-file")["message"].to_string();
        assert!(error.contains(place), "{error}");
    }
}

/// A file with a palette and no model.
pub(super) fn reds_only() -> Vec<u8> {
    file(150, &[reds()])
}

/// The colour indices of a file's first model, in order of x.
pub(super) fn indices(file: &[u8]) -> Vec<u8> {
    let start = file.windows(4).position(|tag| tag == b"XYZI").expect("a model") + 12;
    let mut voxels = file[start + 4..].as_chunks::<4>().0[..usize::from(file[start])].to_vec();
    voxels.sort_unstable();
    voxels.iter().map(|voxel| voxel[3]).collect()
}

fn keyed(id: i32, own: &[(&str, &str)], child: i32, frames: &[&[(&str, &str)]]) -> Vec<u8> {
    let frames: Vec<_> = frames.iter().map(|frame| dictionary(frame)).collect();
    chunk(
        "nTRN",
        &[words(&[id]), dictionary(own), words(&[child, -1, 0, frames.len() as i32]), frames.concat()].concat(),
    )
}

/// Where a part's joints have moved it at a time.
fn moved(sandbox: &Sandbox, part: usize, time_ms: u32) -> [f64; 3] {
    let facts = sandbox.ask(&format!("vxs inspect m.vox --time {time_ms}"), 0);
    [12, 13, 14].map(|nth| facts["parts"][part]["matrix"][nth].as_f64().expect("a number"))
}

#[test]
fn a_canvas_keeps_a_tile_on_its_grid() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vox", file(150, &[model([16, 15, 14], &[[15, 2, 3, 10]]), reds()]));
    assert_eq!(sandbox.cells("m.vox --canvas=false"), reds_at(&[([0; 3], 9)]));
    assert_eq!(sandbox.cells("m.vox"), reds_at(&[([15, 3, 12], 9)]));
    assert_eq!(sandbox.cells("m.vox --canvas"), reds_at(&[([15, 3, 12], 9)]));
    sandbox.ok("vxs import m.vox --out m.vxs");
    assert!(sandbox.text("m.vxs").contains("volume size=(16, 14, 15)"));
    sandbox.write("p.vxs", "place-model path=\"m.vox\"\nplace-model path=\"m.vox\" canvas=false");
    assert_eq!(sandbox.cells("p.vxs"), reds_at(&[([0; 3], 9), ([15, 3, 12], 9)]));
    sandbox.write("old.vxs", "vxs 1\nplace-model path=\"m.vox\"");
    assert_eq!(sandbox.cells("old.vxs"), reds_at(&[([0; 3], 9)]));
}

#[test]
fn a_move_turns_with_its_group() {
    let sandbox = Sandbox::empty();
    let chunks = [
        model([2; 3], &[[0, 0, 0, 1]]),
        transform(0, &[], [1, -1], &[]),
        group(1, &[2]),
        keyed(2, &[], 3, &[&[("_f", "0")], &[("_f", "2"), ("_r", "17")]]),
        group(3, &[4]),
        keyed(4, &[], 5, &[&[("_f", "0"), ("_t", "0 0 0")], &[("_f", "4"), ("_t", "8 0 0")]]),
        shape(5, 0),
    ];
    sandbox.write("m.vox", file(200, &chunks));
    // Rotation 17 takes their x to their y, which is our −z.
    assert_eq!([200, 400].map(|time| moved(&sandbox, 1, time)), [[0.0, 0.0, -4.0], [0.0, 0.0, -8.0]]);
    assert!((moved(&sandbox, 1, 100)[0] - 2.0).abs() < 0.05);
}

#[test]
fn a_short_loop_repeats_through_the_scene() {
    let sandbox = Sandbox::empty();
    let frames = [words(&[2, 0]), dictionary(&[("_f", "0")]), words(&[1]), dictionary(&[("_f", "1")])];
    let chunks = [
        model([1; 3], &[[0, 0, 0, 1]]),
        model([1; 3], &[[0, 0, 0, 2]]),
        transform(0, &[], [1, -1], &[]),
        group(1, &[2, 4]),
        keyed(2, &[("_loop", "1")], 3, &[&[("_f", "0"), ("_t", "0 0 0")], &[("_f", "2"), ("_t", "0 0 4")]]),
        chunk("nSHP", &[words(&[3]), dictionary(&[("_loop", "1")]), frames.concat()].concat()),
        keyed(4, &[], 5, &[&[("_f", "0"), ("_t", "9 0 0")], &[("_f", "7"), ("_t", "16 0 0")]]),
        shape(5, 0),
    ];
    sandbox.write("m.vox", file(200, &chunks));
    sandbox.ok("vxs import m.vox --out m.vxs");
    let script = sandbox.text("m.vxs");
    let flips: Vec<_> = script.lines().filter_map(|line| line.trim().strip_prefix("show-frame frame=")).collect();
    let expected = (1..8).map(|frame| format!("{} t-ms={frame}00", ["part_1", "part_1_2"][frame % 2]));
    assert!(flips.iter().copied().eq(expected) && script.contains("period-ms=800"), "{script}");
    assert_eq!([2, 3, 5, 7].map(|frame| moved(&sandbox, 0, 100 * frame)[1]), [4.0, 0.0, 4.0, 2.0]);
}

#[test]
fn indices_are_kept_even_where_their_colours_are_alike() {
    let sandbox = Sandbox::empty();
    let greys = chunk("RGBA", &[128, 128, 128, 255].repeat(256));
    sandbox.write("m.vox", file(150, &[model([3, 1, 1], &[[0, 0, 0, 9], [1, 0, 0, 57], [2, 0, 0, 121]]), greys]));
    sandbox.ok("vxs export m.vox --out again.vox");
    assert_eq!(indices(&sandbox.bytes("again.vox")), [9, 57, 121]);
}

#[test]
fn power_brightens_a_glow_and_a_cloud_is_see_through() {
    let sandbox = Sandbox::empty();
    let import = |keys: &[(&str, &str)]| {
        let material = chunk("MATL", &[words(&[1]), dictionary(keys)].concat());
        sandbox.write("m.vox", file(150, &[model([1; 3], &[[0, 0, 0, 1]]), material]));
        sandbox.warnings("vxs import m.vox --out m.vxs --force") + &sandbox.text("m.vxs")
    };
    for (power, glow) in [("0", "glow=50%"), ("1", "glow=75%"), ("4", "glow=97%")] {
        assert!(import(&[("_type", "_emit"), ("_emit", "0.5"), ("_flux", power)]).contains(glow));
    }
    let cloud = import(&[("_type", "_media"), ("_d", "0.05")]);
    assert!(cloud.contains("a cloud becomes") && cloud.contains("glass="), "{cloud}");
}

#[test]
fn teardown_s_compression_is_refused_by_name() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vox", file(150, &[chunk("SIZE", &words(&[1; 3])), chunk("TDCZ", &[0; 20])]));
    assert!(sandbox.refuses("vxs inspect m.vox", 1, "unknown-format").to_string().contains("Teardown"));
}
