//! PLY, in text or binary, with sRGB colours on its vertices or its faces.

use glam::{DVec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::scene::{Coat, Mesh, Scene, from_srgb};
use crate::base::{Code, Diagnostic};
use crate::geometry::Up;
use crate::interchange::voxels::decode::text_of;

/// Programs that name themselves in a comment, with the axis that is up in what they write by default.
const MAKERS: [(&str, Up); 3] = [("vxs", Up::Y), ("Blender", Up::Z), ("MagicaVoxel", Up::Z)];

/// A vertex or a face.
#[derive(Default)]
struct Element {
    position: DVec3,
    color: Option<[f32; 3]>,
    corners: Vec<u32>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Scene, Diagnostic> {
    let unsound = |error: String| {
        Code::BadFile.error(format!("not a sound PLY file: {}", error.lines().next().unwrap_or_default().trim()))
    };
    let is_binary = bytes.windows(13).take(4096).any(|words| words == b"format binary");
    let text = (!is_binary).then(|| text_of(bytes).trim_start().to_owned());
    let parser = Parser::<Element>::new();
    let mut reader = Reader::new(text.as_ref().map_or(bytes, String::as_bytes));
    let header = parser.read_header(&mut reader).map_err(|error| unsound(error.to_string()))?;
    let mut scene = Scene::new("PLY");
    let maker = |&(name, up): &(&str, Up)| header.comments.iter().any(|comment| comment.contains(name)).then_some(up);
    scene.up = MAKERS.iter().find_map(maker);
    let counts = header.elements.values().map(|element| element.count).fold(0, usize::saturating_add);
    if counts > bytes.len() {
        return Err(unsound(format!("its header lists {counts} elements, which is more than it has bytes")));
    }
    scene.admit([counts, 0])?;
    let mut payload = parser.read_payload(&mut reader, &header).map_err(|error| unsound(error.to_string()))?;
    let [vertices, faces] = ["vertex", "face"].map(|name| payload.swap_remove(name).unwrap_or_default());
    if header.comments.iter().any(|comment| comment.starts_with("TextureFile")) {
        scene.draft.warn("a PLY's texture is left out; a .glb or an .obj would keep it");
    }
    let color = |element: &Element| element.color.map_or(Vec4::ONE, from_srgb);
    let has_colors = |elements: &[Element]| elements.first().is_some_and(|element| element.color.is_some());
    let mut mesh = Mesh { positions: vertices.iter().map(|vertex| vertex.position).collect(), ..Mesh::default() };
    if has_colors(&vertices) || has_colors(&faces) {
        (mesh.colors, mesh.coat) = (vertices.iter().map(color).collect(), Coat::of(Vec4::ONE));
    }
    for face in &faces {
        let first = mesh.triangles.len();
        scene.admit([0, face.corners.len().saturating_sub(2)])?;
        mesh.add_face(&face.corners)?;
        // A face with a colour of its own needs vertices of its own.
        for corner in mesh.triangles[first..].as_flattened_mut().iter_mut().filter(|_| face.color.is_some()) {
            mesh.positions.push(mesh.positions[*corner as usize]);
            mesh.colors.push(color(face));
            *corner = mesh.positions.len() as u32 - 1;
        }
    }
    scene.meshes.push(mesh);
    Ok(scene)
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        fn indices<T: TryInto<u32>>(list: Vec<T>) -> Vec<u32> {
            list.into_iter().map(|index| index.try_into().unwrap_or(u32::MAX)).collect()
        }
        // A number comes with the value that stands for full strength in a colour.
        let (number, full) = match property {
            Property::Char(number) => (number.into(), 127.0),
            Property::UChar(number) => (number.into(), 255.0),
            Property::Short(number) => (number.into(), 255.0),
            Property::UShort(number) => (number.into(), 65535.0),
            Property::Int(number) => (number.into(), 255.0),
            Property::UInt(number) => (number.into(), 255.0),
            Property::Float(number) => (number.into(), 1.0),
            Property::Double(number) => (number, 1.0),
            list if name.starts_with("vertex_ind") => {
                self.corners = match list {
                    Property::ListChar(list) => indices(list),
                    Property::ListUChar(list) => indices(list),
                    Property::ListShort(list) => indices(list),
                    Property::ListUShort(list) => indices(list),
                    Property::ListInt(list) => indices(list),
                    Property::ListUInt(list) => list,
                    _ => return PropertyAccessResult::UnsupportedType,
                };
                return PropertyAccessResult::Set;
            }
            _ => return PropertyAccessResult::Ignored,
        };
        let among = |names: [&str; 3]| names.iter().position(|own| *own == name.trim_start_matches("diffuse_"));
        match (among(["x", "y", "z"]), among(["red", "green", "blue"])) {
            (Some(axis), _) => self.position[axis] = number,
            (_, Some(channel)) => self.color.get_or_insert_default()[channel] = (number / full) as f32,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}
