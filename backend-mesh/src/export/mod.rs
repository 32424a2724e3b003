//! A whole model as one file for game engines and 3D tools.
//!
//! The surface of each part is cut into panels and coloured, the rig becomes a tree of nodes, and curves are baked
//! to straight segments. The same model and options give the same bytes.

mod batch;
mod clip;
mod content;
mod engine;
mod gltf;
mod humanoid;
mod interface;
mod names;
mod nodes;
mod panel;
mod placement;
mod polyline;
mod preset;
mod sharing;
mod shells;
mod still;
mod surface;
mod texture;
mod tracks;
mod watertight;

use vxs_ir::{Code, DAffine3, DVec3, Diagnostic, Model, Palette};

#[doc(hidden)]
pub use self::content::Content;
pub use self::engine::Engine;
use self::engine::{Bodies, Habits};
use self::humanoid::Humanoid;
use self::placement::Placement;
use self::preset::Preset;
use self::shells::Shell;
use self::surface::Surfaces;

/// How far, in voxels, a baked clip may put a voxel from where posing does.
pub const TOLERANCE: f64 = 0.05;
/// The most coarser versions (levels of detail) that one export may have.
pub const MOST_LODS: u8 = 6;

vxs_ir::choice! {
    /// A file format. Its word is its file extension.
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
        /// A VRM 1.0 avatar, which needs the standard humanoid's parts.
        Vrm = "vrm",
    }
}

vxs_ir::choice! {
    /// What carries the colours.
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
        /// The origin that the script states, or else its point (0, 0, 0).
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
    /// The way that the model faces in the file. Up stays +y.
    #[non_exhaustive]
    pub enum Forward {
        /// As in the script, and as glTF defines it.
        PlusZ = "+z",
        /// A quarter turn.
        PlusX = "+x",
        /// A half turn.
        MinusZ = "-z",
        /// Three quarters of a turn.
        MinusX = "-x",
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
    /// The size of a voxel in the file's units. By default 1, or 1 / `voxels-per-metre`.
    pub scale: Option<f64>,
    /// The point that goes to the file's origin: by default the script's origin.
    pub origin: Option<Anchor>,
    /// The way that the model faces: by default +z.
    pub forward: Option<Forward>,
    /// The number of coarser versions, each in a file of its own and at half the resolution of the last.
    pub lods: u8,
    /// For a format without a rig, the value of each joint. By default they rest.
    pub joint_values: Option<Vec<f64>>,
    /// The program that it is for. That decides the options that are left open, and gives each part one node.
    pub engine: Option<Engine>,
    /// A point of the model at rest that goes to the file's origin, in place of `origin`.
    pub origin_point: Option<DVec3>,
    /// The index of the part that carries `origin_point` into a T-pose.
    #[doc(hidden)]
    pub origin_part: Option<usize>,
    /// Whether all that never moves becomes one mesh.
    pub merges: bool,
    /// Whether a GLB is compressed with `EXT_meshopt_compression`.
    pub is_compressed: bool,
}

/// What an export made.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// The name and bytes of each file, the main one first. The others belong in its folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// Triangles in the main file, and then in each coarser version.
    pub triangle_counts: Vec<usize>,
    /// What the format could not hold.
    pub warnings: Vec<Diagnostic>,
    /// What was chosen for the engine, in a few words each.
    pub choices: Vec<String>,
}

/// What the writers of all the formats work from.
struct Job<'a> {
    model: &'a Model,
    /// The model's palette, in its night colours if the options ask for them.
    palette: Palette,
    format: Format,
    options: &'a Options,
    placement: Placement,
    habits: Option<Habits>,
    humanoid: Option<&'a Humanoid>,
    /// The number of parts before those that show a flipbook's frames.
    own_parts: usize,
}

/// Exports a model. The files' names start with `stem`.
pub fn export(model: &Model, format: Format, stem: &str, options: &Options) -> Result<Export, Diagnostic> {
    let (export, files) = prepare(model, format, stem, options)?;
    Ok(Export { files: files.into_iter().map(|(name, content)| (name, content.to_vec())).collect(), ..export })
}

/// Like [`export`], but the files come apart, and their vertices are made only as they are written.
#[doc(hidden)]
pub fn prepare(
    model: &Model,
    format: Format,
    stem: &str,
    options: &Options,
) -> Result<(Export, Vec<(String, Content)>), Diagnostic> {
    options.check(format)?;
    let (own_parts, unfolded, mut export) = (model.rig().parts.len(), model.unfolded(), Export::default());
    let mut preset = Preset::new(&unfolded, format, options)?;
    export.choices = preset.choices();
    let solid = (options.engine == Some(Engine::Print))
        .then(|| unfolded.solid(&preset.options.joint_values.take().unwrap_or_else(|| unfolded.rig().rest_values())))
        .transpose()?;
    if let Some((_, pieces @ 2..)) = solid {
        let warning = Code::LostInExport
            .warning(format!("the model is in {pieces} pieces that do not touch, so it is not one solid"));
        export.warnings.push(warning.with_hint("join them, or stand them on a base"));
    }
    let (model, options) = (solid.as_ref().map_or(&*unfolded, |(solid, _)| solid), &preset.options);
    let palette = if options.is_night { model.palette().at_night() } else { model.palette().clone() };
    let (placement, habits, humanoid) = (Placement::new(model, options)?, preset.habits, preset.humanoid.as_ref());
    Job { model, palette, format, options, placement, habits, humanoid, own_parts }.write(stem, export)
}

impl Job<'_> {
    fn write(&self, stem: &str, mut export: Export) -> Result<(Export, Vec<(String, Content)>), Diagnostic> {
        let mut files = Vec::new();
        let rigged = self.format.has_rig().then(|| gltf::Rigged::new(self, stem, &mut export)).transpose()?;
        let mut shells = Shell::all_of(self, rigged.as_ref().map(|rigged| &rigged.tree))?;
        for level in 0..=self.options.lods {
            if level > 0 {
                shells.iter_mut().try_for_each(Shell::halve)?;
            }
            let stem = if level == 0 { stem.to_owned() } else { format!("{stem}.lod{level}") };
            let (surfaces, mut warnings) = (Surfaces::new(self, &shells)?, Vec::new());
            let (main, others) = match &rigged {
                Some(rigged) => (gltf::write(self, rigged, (&shells, &surfaces), &stem, &mut warnings), Vec::new()),
                None => {
                    let (main, others) =
                        still::writer(self.format).map(|write| write(self, &stem, &surfaces)).unwrap_or_default();
                    (main.into(), others)
                }
            };
            files.push((format!("{stem}.{}", self.format), main));
            files.extend(others.into_iter().map(|(name, bytes)| (name, bytes.into())));
            let drawn =
                surfaces.batches.iter().map(|batch| batch.triangle_count() * (1 + shells[batch.shell].copies.len()));
            export.triangle_counts.push(drawn.sum());
            if level == 0 {
                export.warnings.extend(if rigged.is_some() { warnings } else { still::losses(self, &surfaces) });
            }
        }
        let Some(rigged) = rigged else { return Ok((export, files)) };
        if self.model.program().is_rig() {
            files.push((format!("{stem}.interface.json"), rigged.interface(self, stem).into_bytes().into()));
        }
        let has_colliders =
            self.model.rig().items.iter().any(|item| matches!(item.role, vxs_ir::Role::Collider { .. }));
        match self.habits.filter(|_| has_colliders).map(|habits| habits.bodies) {
            Some(Bodies::Script(ending, text)) => {
                files.push((format!("{stem}.bodies.{ending}"), Vec::from(text).into()))
            }
            Some(Bodies::Extras) => export.choices.push("colliders stay as extras, for the game to read".into()),
            _ => {}
        }
        Ok((export, files))
    }

    /// Each part's matrix in the pose that vertices are written in.
    fn pose(&self) -> Vec<DAffine3> {
        match (self.humanoid, &self.options.joint_values) {
            (Some(humanoid), _) => humanoid.t_pose.clone(),
            (_, Some(values)) => self.model.rig().pose(values),
            _ => self.model.rig().rest_pose(),
        }
    }

    /// Whether a part shows a flipbook's frame, and is hidden by a morph target in place of a scale.
    fn is_morphed(&self, part: usize) -> bool {
        part >= self.own_parts && !self.options.is_skinned && self.habits.is_some_and(|habits| habits.blends_steps)
    }
}

impl Options {
    /// Refuses options that make no sense together, or for a format, whatever the model.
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

    /// Fixes the scale, facing and origin that a preset gives a model, so that its baked frames can have the same.
    #[doc(hidden)]
    pub fn place_like(&mut self, model: &Model, format: Format) -> Result<(), Diagnostic> {
        self.origin_part = None;
        let Self { scale, forward, origin_point, .. } = Preset::new(model, format, self)?.options;
        (self.scale, self.forward, self.origin_point) = (scale, forward, origin_point);
        Ok(())
    }

    fn coloring(&self, format: Format) -> Coloring {
        self.coloring.unwrap_or(if matches!(format, Format::Ply | Format::Stl) {
            Coloring::Vertex
        } else {
            Coloring::Texture
        })
    }

    fn meshing(&self, format: Format) -> Meshing {
        self.meshing.unwrap_or(if format == Format::Stl { Meshing::Watertight } else { Meshing::Greedy })
    }
}

impl Format {
    /// Whether it holds joints and clips, and not one pose.
    pub fn has_rig(self) -> bool {
        matches!(self, Self::Glb | Self::Gltf | Self::Vrm)
    }
}
