//! The vertices and faces of one primitive, whether they are in accessors or compressed with Draco.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::{DVec4, Vec4};

use super::file::{Component, File, unsound, vectors};
use super::schema::Primitive;
use crate::base::Diagnostic;
use crate::interchange::voxels::MOST_BYTES;
use crate::interchange::voxels::meshes::scene::{MOST_TRIANGLES, Mesh, Scene};

const POINTS: usize = 0;
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

pub(super) struct Vertices<'a> {
    file: &'a File<'a>,
    primitive: &'a Primitive,
    draco: Option<draco_core::Mesh>,
    count: usize,
}

impl<'a> Vertices<'a> {
    /// `None` if it has no positions.
    pub(super) fn of(file: &'a File, primitive: &'a Primitive) -> Result<Option<Self>, Diagnostic> {
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
        let Some(draco) = &primitive.extensions.draco else {
            return Ok(Some(Self { file, primitive, draco: None, count: file.count(positions)? }));
        };
        let limits =
            DecodeLimits::default().with_max_faces(MOST_TRIANGLES as u64).with_max_decoded_bytes(2 * MOST_BYTES as u64);
        let mut packed = DecoderBuffer::new(file.view(draco.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut packed, &mut mesh).map_err(|error| {
            unsound(format!("buffer view {} cannot be decoded with Draco: {error}", draco.buffer_view))
        })?;
        Ok(Some(Self { file, primitive, count: mesh.num_points(), draco: Some(mesh) }))
    }

    /// Its positions, colours, and faces or points. `None` if it has only lines.
    pub(super) fn mesh(&self, scene: &mut Scene) -> Result<Option<Mesh>, Diagnostic> {
        let mode = match self.primitive.mode.map_or(TRIANGLES, |mode| mode.0) {
            STRIP | FAN if self.draco.is_some() => TRIANGLES,
            mode @ (POINTS | TRIANGLES | STRIP | FAN) => mode,
            _ => return Ok(None),
        };
        let corner_count = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => 3 * draco.num_faces(),
            (_, Some(indices)) => self.file.count(indices)?,
            _ => self.count,
        };
        scene.admit([self.count.max(64), if matches!(mode, STRIP | FAN) { corner_count } else { corner_count / 3 }])?;
        let corners: Vec<_> = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => draco.faces().as_flattened().iter().map(|point| point.0).collect(),
            (_, Some(indices)) => self.file.numbers(indices)?.into_iter().map(|index| index as u32).collect(),
            _ => (0..self.count as u32).collect(),
        };
        let positions = self.precise("POSITION")?.into_iter().map(DVec4::truncate).collect();
        let mut mesh = Mesh { positions, colors: self.attribute("COLOR_0")?, ..Mesh::default() };
        match mode {
            POINTS => corners.chunks(1).try_for_each(|point| mesh.add_face(point))?,
            TRIANGLES => corners.chunks_exact(3).try_for_each(|face| mesh.add_face(face))?,
            STRIP => mesh.add_strip(&corners)?,
            _ => corners.windows(2).skip(1).try_for_each(|edge| mesh.add_face(&[corners[0], edge[0], edge[1]]))?,
        }
        Ok(Some(mesh))
    }

    /// One value for each vertex, or none if the primitive lacks the attribute. Parts that it leaves out are 1.
    pub(super) fn attribute(&self, name: &str) -> Result<Vec<Vec4>, Diagnostic> {
        Ok(self.precise(name)?.into_iter().map(|vector| vector.as_vec4()).collect())
    }

    fn precise(&self, name: &str) -> Result<Vec<DVec4>, Diagnostic> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let id = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        let numbers = match self.draco.as_ref().zip(id) {
            Some((draco, id)) => {
                let values = draco.attribute_by_unique_id(id.0 as u32).filter(|values| values.num_components() > 0);
                let values = values.ok_or_else(|| unsound(format!("its Draco data lacks the attribute {name}")))?;
                let width = usize::from(values.num_components()).min(4);
                let component =
                    Component::of(self.file.accessor(index)?).filter(|_| values.data_type() != DataType::Float32);
                let full = component.map_or(1.0, |component| component.full);
                self.file.admit(self.count * width)?;
                values.read_f32s(self.count, width).into_iter().map(|number| f64::from(number) / full).collect()
            }
            None if self.file.count(index)? != self.count => {
                return Err(unsound(format!("accessor {index} does not have one value for each vertex")));
            }
            // Exporters write NaN for the weights and the texture coordinates that they do not have.
            None if name != "POSITION" => self.file.any_numbers(index)?,
            None => self.file.numbers(index)?,
        };
        Ok(vectors(&numbers, self.count))
    }
}
