//! Whether vxs wrote a file. The file itself must tell, since outputs are copied, committed and cloned without any record.
//!
//! Another program that saves a picture or a mesh leaves its own marks. A person who edits text leaves none, so the
//! small text files that we name hold their checksum.

use std::path::Path;

use serde_json::Value;
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::interchange::unknown_keys::UnknownKeys;
use xxhash_rust::xxh3::xxh3_64;

use super::classic_files::MOST_BYTES;
use crate::system::files::{self, ending};

/// The word before a checksum.
const SEAL: &str = "vxsChecksum";
const CHECKSUM_DIGITS: usize = 16;

/// The [`text_hash`] of each `X.bodies` script that was released without a checksum.
const UNSEALED_SCRIPTS: [u64; 3] = [0xcbe09e4d6e90fbd4, 0xa6ca2176fd1f6640, 0x5b976f7268388767];

/// The first bytes of every picture's compressed data: the fixed Huffman table of the `png` crate's fast mode.
const FAST_DEFLATE: &[u8] = b"IDAT\x78\x01\xed\xc0\x03\xa0\x24\x59\x96\xc6\xf1\xff\x77\xee\x8d\xc8";

pub(crate) fn is_ours(path: &Path) -> bool {
    let start = files::start_of(path, 160);
    let has_at = |at: usize, bytes: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(bytes));
    match ending(path).as_str() {
        _ if start.is_empty() => false,
        "glb" | "vrm" | "gltf" => gltf_json(path).is_some_and(|json| json["asset"]["generator"] == "vxs"),
        "obj" => has_at(0, b"# vxs"),
        "ply" => has_at(0, b"ply\nformat binary_little_endian 1.0\ncomment vxs"),
        "stl" => has_at(0, b"vxs "),
        "png" => has_at(37, FAST_DEFLATE) || is_our_texture(path).unwrap_or(false),
        // The first colour spells our name. In the first release each frame had its own, and the file's two were black.
        "gif" => has_at(0, b"GIF89a") && (has_at(13, b"vxs") || has_at(10, &[0x80, 0, 0, 0, 0, 0, 0, 0, 0])),
        "kv6" => is_sprite_of_kfa(&start),
        _ if is_for_minecraft(path) => {
            text_of(path).is_some_and(|text| sealed(path, text.trim_end()) == text.replace('\r', ""))
        }
        "mtl" | "js" | "py" | "json" => text_of(path).is_some_and(|text| is_our_text(path, &text)),
        _ => false,
    }
}

/// Whether a file called `X.lodN` is a coarser version that we made of `X`, and not a model that a user named so.
pub(crate) fn is_coarser_version(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match gltf_json(path) {
        // The scene is named after the main file.
        Some(json) => json["scenes"][0]["name"].as_str().is_some_and(|scene| !scene.starts_with(&*stem)),
        None => memchr::memmem::find(&files::start_of(path, 80), b"vxs level ").is_some(),
    }
}

/// Whether [`sealed`] has a place for a checksum in such a file.
pub(crate) fn takes_seal(path: &Path) -> bool {
    matches!(ending(path).as_str(), "mtl" | "js" | "py" | "json" | "geo.json")
}

/// The game refuses a key that it does not know, so such a file's checksum is spelt in spaces and tabs.
fn is_for_minecraft(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    [".geo.json", ".animation.json", ".texture_set.json"].iter().any(|ending| name.ends_with(ending))
}

/// The text with its checksum at the end: in a comment, or as the last key of a JSON object.
pub(crate) fn sealed(path: &Path, text: &str) -> String {
    if is_for_minecraft(path) {
        return format!("{text}\n{}\n", format!("{:064b}", text_hash(text)).replace('0', " ").replace('1', "\t"));
    }
    let (before, after) = match ending(path).as_str() {
        "json" => (format!("{},\n  \"{SEAL}\": \"", text.trim_end().trim_end_matches('}').trim_end()), "\"\n}\n"),
        "js" => (format!("{text}\n// {SEAL}: "), "\n"),
        _ => (format!("{text}\n# {SEAL}: "), "\n"),
    };
    format!("{before}{:016x}{after}", text_hash(&format!("{before}{after}")))
}

/// White space does not count, so a change of line ends or of layout is no change.
pub(crate) fn text_hash(text: &str) -> u64 {
    // Every byte is copied, and only some are kept, since a branch on each would often be mispredicted.
    let mut kept = vec![0; text.len()];
    let mut length = 0;
    for byte in text.bytes() {
        kept[length] = byte;
        length += usize::from(!byte.is_ascii_whitespace());
    }
    xxh3_64(&kept[..length])
}

fn text_of(path: &Path) -> Option<String> {
    String::from_utf8(files::read_plain(path, MOST_BYTES).ok()?).ok()
}

fn is_our_text(path: &Path, text: &str) -> bool {
    match text.rfind(SEAL) {
        Some(seal) => has_true_checksum(text, seal + SEAL.len()).unwrap_or(false),
        None if ending(path) == "json" => is_our_json(path, text).unwrap_or(false),
        None => is_unsealed_mtl(text) || UNSEALED_SCRIPTS.contains(&text_hash(text)),
    }
}

fn has_true_checksum(text: &str, from: usize) -> Option<bool> {
    let start = from + text[from..].find(|c: char| c.is_ascii_hexdigit())?;
    let checksum = u64::from_str_radix(text.get(start..start + CHECKSUM_DIGITS)?, 16).ok()?;
    Some(checksum == text_hash(&[&text[..start], &text[start + CHECKSUM_DIGITS..]].concat()))
}

fn is_unsealed_mtl(text: &str) -> bool {
    const WORDS: [&str; 8] = ["newmtl ", "Ks ", "Ns ", "Ke ", "d ", "Pm ", "Pr ", "map_Kd "];
    let is_usual = |line: &str| matches!(line, "" | "Kd 1 1 1") || WORDS.iter().any(|word| line.starts_with(word));
    let mut lines = text.lines();
    lines.next() == Some("# vxs") && lines.all(is_usual)
}

/// JSON without a checksum is known by its keys. `rig.json` never has one, and the others had none at first.
fn is_our_json(path: &Path, text: &str) -> Option<bool> {
    let mut json: Value = serde_json::from_str(text).ok()?;
    let keys: Vec<_> = json.as_object()?.keys().map(String::as_str).collect();
    Some(match keys[..] {
        ["name", "joints"] | ["name", "joints", "nodes", "clips"] => {
            json["joints"].as_array()?.iter().all(|joint| joint.get("jointNode").is_some())
        }
        [
            "image",
            "animation",
            "periodMs",
            "frameWidth",
            "frameHeight",
            "elevation",
            "anchor",
            "pixelsPerVoxel",
            "frames",
        ] => true,
        ["frames", "animations", "meta"] => json["meta"]["app"] == "vxs",
        ["parts", "joints", "animations", ..] => {
            UnknownKeys::take_from(&mut json).is_empty() && has_our_artifacts(path, &RigFile::parse(text).ok()?)
        }
        _ => false,
    })
}

/// Anyone's `rig.json` looks like ours, but `vxs build` always puts the parts' meshes and pictures beside it.
fn has_our_artifacts(path: &Path, rig: &RigFile) -> bool {
    let layouts = [true, false].map(|is_rig| super::layout::Layout::new(is_rig, files::folder_of(path).into()));
    let is_built = |part: &str| {
        let layout = &layouts[usize::from(part == vxs_ir::Builder::ROOT && !layouts[0].mesh(part).exists())];
        vxs_ir::check_name(part).is_ok() && (is_ours(&layout.mesh(part)) || is_ours(&layout.preview(part)))
    };
    rig.parts.iter().all(|part| is_built(&part.name)) && (!rig.parts.is_empty() || is_ours(&layouts[0].scene("iso")))
}

fn gltf_json(path: &Path) -> Option<Value> {
    const HEADER_BYTES: usize = 20;
    let header = files::start_of(path, HEADER_BYTES as u64);
    if !header.starts_with(b"glTF") {
        return serde_json::from_str(&text_of(path).filter(|_| header.starts_with(b"{"))?).ok();
    }
    let length = u32::from_le_bytes(header.get(12..16)?.try_into().ok()?);
    serde_json::from_slice(files::start_of(path, HEADER_BYTES as u64 + u64::from(length)).get(HEADER_BYTES..)?).ok()
}

/// A texture has no mark of its own, but no paint program packs its pixels into exactly the bytes that we do.
fn is_our_texture(path: &Path) -> Option<bool> {
    let bytes = files::read_plain(path, MOST_BYTES).ok()?;
    let mut reader = png::Decoder::new(std::io::Cursor::new(&bytes)).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size().filter(|&size| size <= MOST_BYTES)?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    let mut again = Vec::new();
    let mut encoder = png::Encoder::new(&mut again, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(again == bytes)
}

/// The `.kv6` beside our `.kfa` has its pivot on a bottom corner, where an artist's has it near the middle.
fn is_sprite_of_kfa(start: &[u8]) -> bool {
    match start.as_chunks::<4>().0 {
        [[b'K', b'v', b'x', b'l'], _, _, height, x, y, z, ..] => {
            [x, y, z].map(|bytes| f32::from_le_bytes(*bytes)) == [0.0, 0.0, u32::from_le_bytes(*height) as f32]
        }
        _ => false,
    }
}
