//! STL, in text or binary. It has no colours.

use std::io::Cursor;

use glam::Vec3;

use super::scene::{Mesh, Scene};
use crate::base::{Code, Diagnostic};
use crate::geometry::Up;
use crate::interchange::voxels::bytes::Reader;
use crate::interchange::voxels::decode::text_of;

const HEADER: usize = 80;
const TRIANGLE: u64 = 50;

/// Its header may say anything, even `solid`, but its count must agree with its length.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let count = bytes.get(HEADER..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    count.is_some_and(|count| count > 0 && HEADER as u64 + 4 + TRIANGLE * u64::from(count) == bytes.len() as u64)
}

pub(super) fn read(bytes: &[u8]) -> Result<Scene, Diagnostic> {
    let is_text = !is_binary(bytes) && (!bytes.contains(&0) || encoding_rs::Encoding::for_bom(bytes).is_some());
    let mut scene = Scene::new(if is_text { "STL, as text" } else { "STL" });
    let mut mesh = Mesh::default();
    scene.up = Some(Up::Z);
    // `stl_io` goes by the first word alone, and reads only one solid, so it gets a plain header for each.
    let solids = if is_text {
        let text = text_of(bytes).to_lowercase();
        let solids = text.split("endsolid").filter_map(|solid| solid.get(solid.find("facet normal")?..));
        let solids: Vec<_> = solids.map(|facets| format!("solid \n{facets}endsolid\n").into_bytes()).collect();
        if solids.len() > text.matches("endsolid").count() {
            return Err(Code::BadFile
                .error("not a sound STL file: it has no `endsolid`")
                .with_hint("it may be cut short"));
        }
        solids
    } else {
        let mut reader = Reader::new("STL", bytes);
        reader.take(HEADER, "a header")?;
        let count = reader.u32("a count of triangles")?;
        reader.take(TRIANGLE * u64::from(count), "triangles")?;
        scene.admit([0, count as usize])?;
        vec![[&[0; HEADER], &bytes[HEADER..]].concat()]
    };
    for solid in solids {
        let mut cursor = Cursor::new(solid);
        let unsound = |triangle: usize, error| {
            Code::BadFile.error(format!("not a sound STL file: at triangle {}, {error}", triangle + 1))
        };
        for triangle in stl_io::create_stl_reader(&mut cursor).map_err(|error| unsound(0, error))? {
            let triangle = triangle.map_err(|error| unsound(mesh.triangles.len(), error))?;
            let first = mesh.positions.len() as u32;
            scene.admit([3, 0])?;
            mesh.positions.extend(triangle.vertices.map(|vertex| Vec3::from(vertex.0).as_dvec3()));
            mesh.triangles.push([first, first + 1, first + 2]);
        }
    }
    scene.meshes.push(mesh);
    Ok(scene)
}
