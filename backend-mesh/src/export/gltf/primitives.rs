//! From batches to primitives, whose vertices are made as the file is written.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{DAffine3, Vec3};
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::{self as json, Accessor, Index};

use super::super::batch::{Batch, Vertex, place};
use super::Writer;
use super::materials::{self, Materials};
use crate::{Face, Lean, glb};

/// A batch, with the matrix and bone that it gets in its primitive.
pub(super) struct Placed<'a> {
    pub(super) batch: &'a Arc<Batch>,
    pub(super) matrix: DAffine3,
    pub(super) bone: Option<u16>,
}

#[inline(always)]
fn little<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    std::array::from_fn(|i| numbers[i].to_bits().to_le())
}

impl Writer {
    /// Gives the primitives of some batches a morph target that takes every vertex to the origin.
    pub(super) fn add_collapse<'a>(
        &mut self,
        primitives: &mut [Primitive],
        placed: impl Iterator<Item = Placed<'a>>,
        materials: &Materials,
    ) {
        let mut placed: Vec<_> = placed.collect();
        let material = |placed: &Placed| materials.of_look[placed.batch.look];
        placed.sort_by_key(material);
        for (primitive, group) in primitives.iter_mut().zip(placed.chunk_by(|a, b| material(a) == material(b))) {
            let moves = || {
                group.iter().flat_map(|own| {
                    own.batch.vertices.iter().map(|vertex| vertex.placed(&own.matrix)[0].map(|part| 0.0 - part))
                })
            };
            let positions = self.floats(moves(), Type::Vec3, Some(Target::ArrayBuffer));
            self.document.bound(positions, moves());
            primitive.targets =
                Some(vec![json::mesh::MorphTarget { positions: Some(positions), normals: None, tangents: None }]);
        }
    }

    /// One primitive for each material among some batches.
    pub(super) fn primitives<'a>(
        &mut self,
        placed: impl Iterator<Item = Placed<'a>>,
        materials: &Materials,
    ) -> Vec<Primitive> {
        let mut placed: Vec<_> = placed.collect();
        let material = |placed: &Placed| materials.of_look[placed.batch.look];
        placed.sort_by_key(material);
        let groups = placed.chunk_by(|a, b| material(a) == material(b));
        groups.map(|group| self.primitive(group, material(&group[0]), materials)).collect()
    }

    fn primitive(&mut self, group: &[Placed], material: materials::DayAndNight, materials: &Materials) -> Primitive {
        use ComponentType::{F32, U16};
        let positions = self.attribute(group, (F32, Type::Vec3), |&Placed { matrix, .. }| {
            move |vertex: &Vertex| little(place(vertex.position, &matrix).to_array())
        });
        let corners = group.iter().flat_map(|placed| placed.batch.bounds(&placed.matrix));
        self.document.bound(positions, corners.map(|corner: Vec3| corner.to_array()));
        let normals = self.attribute(group, (F32, Type::Vec3), |placed| {
            let linear = placed.matrix.matrix3;
            let normal = move |face, lean: Lean| little((lean.normal_under(face, &linear) + 0.0).as_vec3().to_array());
            let flat = Face::ALL.map(|face| normal(face, Lean::default()));
            move |&Vertex { face, lean, .. }: &Vertex| {
                if lean == Lean::default() { flat[face.index()] } else { normal(face, lean) }
            }
        });
        let paint = if materials.is_textured {
            let coordinates = |vertex: &Vertex| little([vertex.paint[0], vertex.paint[1]]);
            (Semantic::TexCoords(0), self.attribute(group, (F32, Type::Vec2), |_| coordinates))
        } else {
            (Semantic::Colors(0), self.attribute(group, (F32, Type::Vec3), |_| |vertex: &Vertex| little(vertex.paint)))
        };
        let mut attributes = vec![(Semantic::Positions, positions), (Semantic::Normals, normals), paint];
        if group[0].bone.is_some() {
            let bones = self.attribute(group, (U16, Type::Vec4), |&Placed { bone, .. }| {
                move |_: &Vertex| [bone.unwrap_or(0).to_le(), 0, 0, 0]
            });
            let weights = self.attribute(group, (F32, Type::Vec4), |_| |_: &Vertex| little([1.0, 0.0, 0.0, 0.0]));
            attributes.extend([(Semantic::Joints(0), bones), (Semantic::Weights(0), weights)]);
        }
        let mut primitive = glb::triangles(attributes, self.indices(group), Some(material.0));
        if let Some(night) = material.1 {
            let mappings = serde_json::json!({ "mappings": [{ "material": night, "variants": [0] }] });
            primitive.extensions.get_or_insert_default().others.insert(materials::VARIANTS.into(), mappings);
        }
        primitive
    }

    /// `data_of` gives, for each batch, what is written for one of its vertices.
    fn attribute<Data: Pod, Of: Fn(&Vertex) -> Data + Send + Sync + 'static>(
        &mut self,
        group: &[Placed],
        (component, shape): (ComponentType, Type),
        data_of: impl Fn(&Placed) -> Of,
    ) -> Index<Accessor> {
        for placed in group {
            let batch = placed.batch.clone();
            let data = data_of(placed);
            self.buffer.defer(batch.vertex_count() * size_of::<Data>(), move |out| batch.write_vertices(out, &data));
        }
        self.appended(component, shape, Some(Target::ArrayBuffer))
    }

    fn indices(&mut self, group: &[Placed]) -> Index<Accessor> {
        // The highest 16-bit index is kept for restarting a strip.
        let is_short = group.iter().map(|placed| placed.batch.vertex_count()).sum::<usize>() <= u16::MAX.into();
        let component = if is_short { ComponentType::U16 } else { ComponentType::U32 };
        let mut count = 0;
        for batch in group.iter().map(|placed| placed.batch.clone()) {
            let first = count;
            count += batch.vertex_count() as u32;
            self.buffer.defer(3 * batch.triangle_count() * component.size(), move |out| match is_short {
                true => batch.write_indices(out, |index| ((first + index) as u16).to_le()),
                false => batch.write_indices(out, |index| (first + index).to_le()),
            });
        }
        self.appended(component, Type::Scalar, Some(Target::ElementArrayBuffer))
    }
}
