//! PLY, in text or binary: faces, strips or points, with sRGB colours or a texture.

use glam::{DVec3, Vec2, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::coat::{Coat, Wrap, from_srgb};
use super::read_named;
use super::scene::{Mesh, Scene};
use crate::base::{Code, Diagnostic};
use crate::geometry::Up;
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::decode::text_of;

/// Programs that name themselves in a comment, with the axis that is up in what they write by default.
const MAKERS: [(&str, Up); 4] = [("vxs", Up::Y), ("Blender", Up::Z), ("MagicaVoxel", Up::Z), ("Goxel", Up::Z)];

/// A vertex, a face or some strips.
#[derive(Default)]
struct Element {
    position: DVec3,
    color: Option<[f32; 3]>,
    corners: Vec<u32>,
    /// Two numbers for a vertex, or two for each corner of a face.
    uvs: Vec<f32>,
    /// Which of the header's textures a face has.
    texture: usize,
}

/// Ends one strip and starts the next. The file has −1.
const BREAK: u32 = u32::MAX;

pub(super) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
    let bytes = input.bytes;
    let unsound = |error: String| {
        Code::BadFile.error(format!("not a sound PLY file: {}", error.lines().next().unwrap_or_default().trim()))
    };
    let is_binary = bytes.windows(13).take(4096).any(|words| words == b"format binary");
    let text = (!is_binary).then(|| text_of(bytes).trim_start().to_owned());
    let parser = Parser::<Element>::new();
    let mut reader = Reader::new(text.as_ref().map_or(bytes, String::as_bytes));
    let header = parser.read_header(&mut reader).map_err(|error| unsound(error.to_string()))?;
    let mut scene = Scene::new("PLY");
    let maker = |&(name, up): &(&str, Up)| {
        header.comments.iter().any(|comment| comment.to_lowercase().contains(&name.to_lowercase())).then_some(up)
    };
    scene.up = MAKERS.iter().find_map(maker);
    let counts = header.elements.values().map(|element| element.count).fold(0, usize::saturating_add);
    if counts > bytes.len() {
        return Err(unsound(format!("its header lists {counts} elements, which is more than it has bytes")));
    }
    scene.admit([counts, 0])?;
    let mut payload = parser.read_payload(&mut reader, &header).map_err(|error| unsound(error.to_string()))?;
    let [vertices, faces, strips] =
        ["vertex", "face", "tristrips"].map(|name| payload.swap_remove(name).unwrap_or_default());
    let mut whole = Mesh { positions: vertices.iter().map(|vertex| vertex.position).collect(), ..Mesh::default() };
    if vertices.first().into_iter().chain(faces.first()).any(|element| element.color.is_some()) {
        (whole.colors, whole.coat) = (vertices.iter().map(Element::light).collect(), Coat::of(Vec4::ONE));
    }
    if vertices.first().into_iter().chain(faces.first()).any(|element| !element.uvs.is_empty()) {
        whole.uvs = vertices.iter().map(|vertex| vertex.uv(0)).collect();
    }
    let textures = header.comments.iter().filter_map(|comment| comment.strip_prefix("TextureFile"));
    let textures: Vec<_> = textures.map(str::trim).filter(|_| !whole.uvs.is_empty()).collect();
    for nth in 0..textures.len().max(1) {
        scene.admit([if nth == 0 { 0 } else { counts }, 0])?;
        let mut mesh = whole.clone();
        if let Some(picture) = textures.get(nth).and_then(|name| scene.texture(name, read_named(input, name))) {
            mesh.coat = Coat { texture: Some((picture, [Wrap::Repeat; 2])), ..Coat::of(Vec4::ONE) };
        }
        for face in faces.iter().filter(|face| face.texture.min(textures.len().saturating_sub(1)) == nth) {
            scene.admit([0, face.corners.len().saturating_sub(2)])?;
            face.add_to(&mut mesh)?;
        }
        for strip in
            strips.iter().filter(|_| nth == 0).flat_map(|strips| strips.corners.split(|&corner| corner == BREAK))
        {
            scene.admit([0, strip.len().saturating_sub(2)])?;
            mesh.add_strip(strip)?;
        }
        if faces.is_empty() && strips.is_empty() {
            mesh.points = (0..vertices.len() as u32).collect();
        }
        scene.meshes.push(mesh);
    }
    Ok(scene)
}

impl Element {
    fn light(&self) -> Vec4 {
        self.color.map_or(Vec4::ONE, from_srgb)
    }

    fn uv(&self, corner: usize) -> Vec2 {
        self.uvs.as_chunks().0.get(corner).map_or(Vec2::ZERO, |&[u, v]| Vec2::new(u, 1.0 - v))
    }

    /// A face with a colour or texture coordinates of its own needs vertices of its own.
    fn add_to(&self, mesh: &mut Mesh) -> Result<(), Diagnostic> {
        let count = mesh.positions.len();
        if self.color.is_none() && self.uvs.is_empty() || self.corners.iter().any(|&corner| corner as usize >= count) {
            return mesh.add_face(&self.corners);
        }
        for (nth, corner) in self.corners.iter().map(|&corner| corner as usize).enumerate() {
            let color = mesh.colors.get(corner).map(|&own| if self.color.is_some() { self.light() } else { own });
            let uv = mesh.uvs.get(corner).map(|&own| if self.uvs.is_empty() { own } else { self.uv(nth) });
            mesh.positions.push(mesh.positions[corner]);
            mesh.colors.extend(color);
            mesh.uvs.extend(uv);
        }
        mesh.add_face(&Vec::from_iter(count as u32..mesh.positions.len() as u32))
    }
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        fn indices<T: TryInto<u32>>(list: Vec<T>) -> Vec<u32> {
            list.into_iter().map(|index| index.try_into().unwrap_or(BREAK)).collect()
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
            Property::ListFloat(list) if name == "texcoord" => {
                self.uvs = list;
                return PropertyAccessResult::Set;
            }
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
        /// A Gaussian splat's colour is the first term of spherical harmonics, whose factor this is.
        const HARMONIC: f64 = 0.282_094_8;
        let mut paint = |channel: usize, share: f64| self.color.get_or_insert_default()[channel] = share as f32;
        match name.trim_start_matches("diffuse_").trim_start_matches("texture_") {
            "x" => self.position.x = number,
            "y" => self.position.y = number,
            "z" => self.position.z = number,
            "red" | "r" => paint(0, number / full),
            "green" | "g" => paint(1, number / full),
            "blue" | "b" => paint(2, number / full),
            "f_dc_0" => paint(0, 0.5 + HARMONIC * number),
            "f_dc_1" => paint(1, 0.5 + HARMONIC * number),
            "f_dc_2" => paint(2, 0.5 + HARMONIC * number),
            name @ ("s" | "u" | "t" | "v") => {
                self.uvs.resize(self.uvs.len().max(2), 0.0);
                self.uvs[usize::from(matches!(name, "t" | "v"))] = number as f32;
            }
            "texnumber" => self.texture = number as usize,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}
