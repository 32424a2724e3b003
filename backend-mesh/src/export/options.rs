//! The formats and options of an export, and which of them go together.

use vxs_ir::{Code, DVec3, Diagnostic, PartId, Up};

use super::engine::{Engine, Forward};

/// The most coarser versions (levels of detail) that one export may have.
pub const MOST_LODS: u8 = 6;

vxs_ir::choice! {
    #[non_exhaustive]
    pub enum Format {
        /// Binary glTF, with the rig and its clips.
        Glb = "glb",
        /// The same as text, with its data embedded.
        Gltf = "gltf",
        /// Wavefront OBJ, with an MTL file and a texture beside it.
        Obj = "obj",
        /// Binary PLY, with vertex colours.
        Ply = "ply",
        /// Binary STL, watertight and without colour.
        Stl = "stl",
        /// A VRM 1.0 avatar, which needs a humanoid.
        Vrm = "vrm",
    }
}

vxs_ir::choice! {
    #[non_exhaustive]
    pub enum Coloring {
        /// A texture, which every engine shows.
        Texture = "texture",
        /// The vertices.
        Vertex = "vertex",
    }
}

vxs_ir::choice! {
    /// How faces become triangles. Each way covers exactly the exposed faces, once.
    #[non_exhaustive]
    pub enum Meshing {
        /// Faces of one colour merge.
        Greedy = "greedy",
        /// The same, with no vertex inside another triangle's edge.
        Watertight = "watertight",
        /// Faces merge across colours, which go into the texture.
        Atlas = "atlas",
        /// Nothing merges.
        Faces = "faces",
    }
}

vxs_ir::choice! {
    /// The point of the model at rest that goes to the file's origin.
    #[non_exhaustive]
    pub enum Anchor {
        /// The model's own [origin](Model::origin).
        Script = "script",
        /// The lowest corner of the box around the voxels.
        Corner = "corner",
        /// The middle of that box.
        Center = "center",
        /// The middle of its underside.
        BottomCenter = "bottom-center",
    }
}

vxs_ir::choice! {
    #[non_exhaustive]
    pub enum Layout {
        /// Each part and each joint, so that a game sets a joint with one number.
        Joints = "joints",
        /// Each part, which takes all its joints as a bone does.
        Parts = "parts",
    }
}

/// How to export.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What carries the colours: by default a texture, if the format has textures.
    pub coloring: Option<Coloring>,
    /// How faces become triangles: by default greedy, or watertight for STL.
    pub meshing: Option<Meshing>,
    /// Whether the parts become one skinned mesh.
    pub is_skinned: bool,
    /// Whether creases are darkened in the colours.
    pub bakes_occlusion: bool,
    /// Whether materials glow in their night colours. Otherwise a glTF file has those as its variant `night`.
    pub is_night: bool,
    /// The size of a voxel in the file's units. By default it is 1 / `voxels-per-metre`. If the model states
    /// none, that is 1/16 of a metre, or 1 for PLY and STL.
    pub scale: Option<f64>,
    /// The point that goes to the file's origin: by default the model's own.
    pub origin: Option<Anchor>,
    /// The way that the model faces: by default +z.
    pub forward: Option<Forward>,
    /// For a format without a rig, the axis that is up: by default z for STL, and y for the others.
    pub up: Option<Up>,
    /// What gets a node: by default each joint, or for an engine or VRM only each part.
    pub layout: Option<Layout>,
    /// The number of coarser versions, each in a file of its own and at half the resolution of the last.
    pub lods: u8,
    /// For a format without a rig, the value of each joint. By default they rest.
    pub joint_values: Option<Vec<f64>>,
    /// The program that it is for. That decides the options that are left open.
    pub engine: Option<Engine>,
    /// A point of the model at rest that goes to the file's origin, in place of `origin`.
    pub origin_point: Option<DVec3>,
    /// The index of the part that carries `origin_point` into a T-pose.
    #[doc(hidden)]
    pub origin_part: Option<PartId>,
    /// Whether all that never moves becomes one mesh.
    pub merges: bool,
    /// Whether a GLB is compressed with `EXT_meshopt_compression`.
    pub is_compressed: bool,
    /// Whether particles are left out, with a marker for each emitter.
    pub omits_particles: bool,
}

impl Options {
    /// Refuses options that make no sense together, or for a format, whatever the model.
    #[doc(hidden)]
    pub fn check(&self, format: Format) -> Result<(), Diagnostic> {
        let has_no_texture = self.coloring(format) == Coloring::Vertex;
        let (message, hint) = match format {
            _ if self.scale.is_some_and(|scale| !(1e-6..=1e6).contains(&scale)) => {
                ("the scale is out of range".into(), "it is the size of a voxel, from 0.000001 to 1,000,000")
            }
            _ if self.lods > MOST_LODS => {
                (format!("there can be at most {MOST_LODS} coarser versions"), "ask for fewer")
            }
            _ if self.origin_point.is_some_and(|point| !point.is_finite() || point.length() > 1e9) => {
                ("the origin is out of range".into(), "it is a point in voxels")
            }
            _ if self.is_compressed && format != Format::Glb => {
                (format!(".{format} is not compressed"), "export to .glb")
            }
            Format::Vrm if self.engine.is_some() => (".vrm is the same for every engine".into(), "leave out --for"),
            Format::Vrm if self.forward.is_some_and(|forward| forward != Forward::PlusZ) => {
                ("a .vrm must face +z".into(), "leave out --forward")
            }
            Format::Vrm if self.layout == Some(Layout::Joints) => {
                ("a .vrm has one bone for each part".into(), "leave out --nodes")
            }
            _ if self.layout.is_some() && !format.has_rig() => (format!(".{format} has no nodes"), "export to .glb"),
            _ if self.up == Some(Up::Z) && format.has_rig() => {
                (format!("y is up in every .{format}"), "leave out --up")
            }
            _ if self.engine == Some(Engine::Print) && format.has_rig() => {
                (format!("a slicer does not take .{format}"), "export to .stl")
            }
            _ if self.is_skinned && !format.has_rig() => (format!(".{format} has no skins"), "export to .glb"),
            _ if self.joint_values.is_some() && format.has_rig() => {
                (format!(".{format} holds whole clips, not one moment"), "export a moment to .obj, .ply or .stl")
            }
            Format::Stl if self.coloring.is_some() || self.bakes_occlusion => {
                (".stl has no colours".into(), "export to .ply")
            }
            Format::Stl if !matches!(self.meshing(format), Meshing::Watertight | Meshing::Faces) => {
                (".stl must be watertight".into(), "use the `watertight` or `faces` mesh")
            }
            Format::Ply if self.coloring == Some(Coloring::Texture) || self.meshing == Some(Meshing::Atlas) => {
                (".ply has vertex colours, and no texture".into(), "export to .glb or .obj")
            }
            _ if has_no_texture && self.meshing == Some(Meshing::Atlas) => {
                ("an atlas needs a texture, not vertex colours".into(), "leave out one of the two")
            }
            _ => return Ok(()),
        };
        Err(Code::Usage.error(message).with_hint(hint))
    }

    pub(super) fn coloring(&self, format: Format) -> Coloring {
        self.coloring.unwrap_or(if matches!(format, Format::Ply | Format::Stl) {
            Coloring::Vertex
        } else {
            Coloring::Texture
        })
    }

    pub(super) fn meshing(&self, format: Format) -> Meshing {
        self.meshing.unwrap_or(if format == Format::Stl { Meshing::Watertight } else { Meshing::Greedy })
    }
}

impl Format {
    /// Whether its readers take its numbers for metres.
    pub fn is_in_metres(self) -> bool {
        !matches!(self, Self::Ply | Self::Stl)
    }

    /// Whether it holds joints and clips, and not one pose.
    pub fn has_rig(self) -> bool {
        matches!(self, Self::Glb | Self::Gltf | Self::Vrm)
    }
}
