//! Exports, read back with the `gltf` crate and played as the glTF specification says.

#![expect(clippy::unwrap_used, reason = "the tests' helpers fail as the tests do")]

mod clips;
mod defaults;
mod files;
mod finishes;
mod form;
mod levels;
mod life;
mod nodes;
mod packs;
mod presets;
mod surface;

use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::animation::Interpolation;
use gltf::animation::util::ReadOutputs;
use serde_json::Value;
use vxs_ir::Model;

use super::Sandbox;

struct Glb(gltf::Gltf);

/// An exported triangle: its corners in the scene, and a function that gives its sRGB colour at a point.
struct Triangle<'a> {
    corners: [DVec3; 3],
    color_at: Box<dyn Fn([f64; 3]) -> [u8; 3] + 'a>,
}

fn compile(script: &str) -> Model {
    let lowered = vxs_lang::lower("m.vxs", script, &Default::default(), &mut vxs_lang::NoImports);
    lowered.into_program().expect("no errors").compile().expect("within the limits")
}

/// An export in the script's own coordinates, unless the flags say otherwise.
#[track_caller]
fn export(script: &str, flags: &str) -> (Glb, Sandbox) {
    let unless_given =
        |flag: &str, value: &str| if flags.contains(flag) { String::new() } else { format!("{flag} {value}") };
    export_as_typed(script, &format!("{flags} {} {}", unless_given("--scale", "1"), unless_given("--origin", "0,0,0")))
}

#[track_caller]
fn export_as_typed(script: &str, flags: &str) -> (Glb, Sandbox) {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", script);
    sandbox.ok(&format!("vxs export m.vxs --out m.glb {flags}"));
    (Glb::read(&sandbox, "m.glb"), sandbox)
}

fn extras(extras: &gltf::json::Extras) -> Value {
    extras.as_ref().map_or(Value::Null, |raw| serde_json::from_str(raw.get()).expect("JSON"))
}

fn to_srgb(light: f64) -> u8 {
    (255.0 * if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }).round() as u8
}

impl Glb {
    fn read(sandbox: &Sandbox, name: &str) -> Self {
        Self(gltf::Gltf::from_slice(&sandbox.bytes(name)).expect("valid glTF"))
    }

    #[track_caller]
    fn node(&self, name: &str) -> gltf::Node<'_> {
        self.0.nodes().find(|node| node.name() == Some(name)).expect(name)
    }

    /// The times and values of a channel, with a zero after each translation.
    fn keys(&self, channel: &gltf::animation::Channel) -> Vec<(f64, [f32; 4])> {
        let reader = channel.reader(|_| self.0.blob.as_deref());
        let values: Vec<_> = match reader.read_outputs().expect("values") {
            ReadOutputs::Rotations(turns) => turns.into_f32().collect(),
            ReadOutputs::Translations(vectors) | ReadOutputs::Scales(vectors) => {
                vectors.map(|[x, y, z]| [x, y, z, 0.0]).collect()
            }
            ReadOutputs::MorphTargetWeights(weights) => weights.into_f32().map(|weight| [weight; 4]).collect(),
        };
        reader.read_inputs().expect("times").map(f64::from).zip(values).collect()
    }

    /// Each node's translation, rotation and scale: at rest, or at some seconds into a clip.
    fn locals(&self, moment: Option<(&str, f64)>) -> Vec<(DVec3, DQuat, DVec3)> {
        let vector = |parts: &[f32]| Vec3::from_slice(parts).as_dvec3();
        let turn = |parts| Quat::from_array(parts).as_dquat();
        let own = self.0.nodes().map(|node| node.transform().decomposed());
        let mut locals: Vec<_> =
            own.map(|(place, rotation, scale)| (vector(&place), turn(rotation), vector(&scale))).collect();
        let Some((name, time)) = moment else { return locals };
        for channel in self.0.animations().find(|clip| clip.name() == Some(name)).expect(name).channels() {
            let keys = self.keys(&channel);
            let after = keys.partition_point(|key| key.0 <= time);
            let a = keys[after.max(1) - 1];
            let b = keys[after.min(keys.len() - 1)];
            let holds = a.0 == b.0 || channel.sampler().interpolation() == Interpolation::Step;
            let share = if holds { 0.0 } else { (time - a.0) / (b.0 - a.0) };
            let local = &mut locals[channel.target().node().index()];
            match channel.target().property() {
                gltf::animation::Property::MorphTargetWeights => {}
                gltf::animation::Property::Rotation => {
                    local.1 = turn(a.1).normalize().slerp(turn(b.1).normalize(), share)
                }
                gltf::animation::Property::Scale => local.2 = vector(&a.1).lerp(vector(&b.1), share),
                _ => local.0 = vector(&a.1).lerp(vector(&b.1), share),
            }
        }
        locals
    }

    fn world(&self, locals: &[(DVec3, DQuat, DVec3)]) -> Vec<DAffine3> {
        let mut world = vec![DAffine3::IDENTITY; locals.len()];
        let mut waiting: Vec<_> =
            self.0.default_scene().expect("a scene").nodes().map(|node| (node, DAffine3::IDENTITY)).collect();
        while let Some((node, above)) = waiting.pop() {
            let (place, rotation, scale) = locals[node.index()];
            world[node.index()] = above * DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), place);
            waiting.extend(node.children().map(|child| (child, world[node.index()])));
        }
        world
    }

    fn triangles(&self, moment: Option<(&str, f64)>) -> Vec<Triangle<'_>> {
        let world = self.world(&self.locals(moment));
        let mut triangles = Vec::new();
        for (node, primitive) in self.0.nodes().flat_map(|node| {
            node.mesh().into_iter().flat_map(|mesh| mesh.primitives()).map(move |primitive| (node.clone(), primitive))
        }) {
            let reader = primitive.reader(|_| self.0.blob.as_deref());
            let matrices: Vec<_> = match node.skin() {
                None => vec![world[node.index()]; primitive.get(&gltf::Semantic::Positions).unwrap().count()],
                Some(skin) => {
                    let unbind = skin.reader(|_| self.0.blob.as_deref()).read_inverse_bind_matrices().unwrap();
                    let unbind = unbind.map(|matrix| DAffine3::from_mat4(Mat4::from_cols_array_2d(&matrix).as_dmat4()));
                    let bones: Vec<_> =
                        skin.joints().zip(unbind).map(|(bone, unbind)| world[bone.index()] * unbind).collect();
                    assert!(reader.read_weights(0).unwrap().into_f32().all(|weights| weights == [1.0, 0.0, 0.0, 0.0]));
                    reader.read_joints(0).unwrap().into_u16().map(|joints| bones[usize::from(joints[0])]).collect()
                }
            };
            let placed = reader.read_positions().unwrap().zip(&matrices);
            let positions: Vec<_> =
                placed.map(|(position, matrix)| matrix.transform_point3(Vec3::from(position).as_dvec3())).collect();
            let normals: Vec<_> = reader.read_normals().unwrap().collect();
            let texture = primitive
                .material()
                .pbr_metallic_roughness()
                .base_color_texture()
                .map(|info| self.image(&info.texture()));
            assert_ne!(texture.is_some(), reader.read_colors(0).is_some(), "colour comes from one of the two");
            let paint: Vec<_> = match reader.read_colors(0) {
                Some(colors) => colors.into_rgb_f32().map(|color| Vec3::from(color).as_dvec3()).collect(),
                None => reader
                    .read_tex_coords(0)
                    .unwrap()
                    .into_f32()
                    .map(|[u, v]| Vec3::new(u, v, 0.0).as_dvec3())
                    .collect(),
            };
            let texture = texture.map(std::rc::Rc::new);
            for indices in reader.read_indices().unwrap().into_u32().collect::<Vec<_>>().chunks(3) {
                let indices = [0, 1, 2].map(|corner| indices[corner] as usize);
                let corners = indices.map(|i| positions[i]);
                let paint = indices.map(|i| paint[i]);
                let texture = texture.clone();
                let facing = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
                assert!(indices.iter().all(|&i| {
                    matrices[i].transform_vector3(Vec3::from(normals[i]).as_dvec3()).normalize().dot(facing) > 0.999
                }));
                let color_at = move |weights: [f64; 3]| {
                    let paint: DVec3 = (0..3).map(|corner| paint[corner] * weights[corner]).sum();
                    texture.as_deref().map_or_else(
                        || paint.to_array().map(to_srgb),
                        |(width, texels)| {
                            texels[(paint.y * (texels.len() / width) as f64) as usize * width
                                + (paint.x * *width as f64) as usize]
                        },
                    )
                };
                triangles.push(Triangle { corners, color_at: Box::new(color_at) });
            }
        }
        triangles
    }

    /// The width and texels of a texture, which must be sampled without blending.
    fn image(&self, texture: &gltf::Texture) -> (usize, Vec<[u8; 3]>) {
        use gltf::texture::{MagFilter, MinFilter};
        assert_eq!(
            (texture.sampler().mag_filter(), texture.sampler().min_filter()),
            (Some(MagFilter::Nearest), Some(MinFilter::Nearest))
        );
        let gltf::image::Source::View { view, .. } = texture.source().unwrap().source() else {
            panic!("the image is not embedded")
        };
        let png = &self.0.blob.as_deref().unwrap()[view.offset()..][..view.length()];
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut texels = vec![[0; 3]; (reader.info().width * reader.info().height) as usize];
        (reader.next_frame(texels.as_flattened_mut()).unwrap().width as usize, texels)
    }

    /// The box around the model at rest, to a thousandth.
    fn bounds(&self) -> [[f64; 3]; 2] {
        let corners: Vec<_> = self.triangles(None).iter().flat_map(|triangle| triangle.corners).collect();
        [DVec3::min, DVec3::max]
            .map(|pick| ((corners.iter().copied().reduce(pick).unwrap() * 1e3).round() / 1e3).to_array())
    }
}
