//! A whole model as one file for game engines and 3D tools.
//!
//! The surface of each part is cut into panels and coloured, the rig becomes a tree of nodes, and curves are baked
//! to straight segments. The same model and options give the same bytes.

mod clip;
mod gltf;
mod names;
mod nodes;
mod panel;
mod placement;
mod polyline;
mod still;
mod surface;
mod texture;
mod watertight;

use vxs_ir::{Code, Diagnostic, Model, Palette};

use self::placement::Placement;
use self::surface::{Shell, Surfaces};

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
        /// The script's origin.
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
}

/// What the writers of all the formats work from.
struct Job<'a> {
    model: &'a Model,
    /// The model's palette, in its night colours if the options ask for them.
    palette: Palette,
    format: Format,
    options: &'a Options,
    placement: Placement,
}

/// Exports a model. The files' names start with `stem`.
pub fn export(model: &Model, format: Format, stem: &str, options: &Options) -> Result<Export, Diagnostic> {
    options.check(format)?;
    let model = &*model.unfolded();
    let palette = if options.is_night { model.palette().at_night() } else { model.palette().clone() };
    let job = Job { model, palette, format, options, placement: Placement::new(model, options)? };
    let rigged = format.has_rig().then(|| gltf::Rigged::new(&job, stem)).transpose()?;
    let mut shells = Shell::all_of(&job)?;
    let mut export = Export::default();
    for level in 0..=options.lods {
        if level > 0 {
            shells.iter_mut().try_for_each(Shell::halve)?;
        }
        let stem = if level == 0 { stem.to_owned() } else { format!("{stem}.lod{level}") };
        let surfaces = Surfaces::new(&job, &shells)?;
        let (main, others) = match &rigged {
            Some(rigged) => (gltf::write(&job, rigged, &surfaces), Vec::new()),
            None => still::writer(format).map(|write| write(&job, &stem, &surfaces)).unwrap_or_default(),
        };
        export.files.extend([(format!("{stem}.{format}"), main)].into_iter().chain(others));
        export.triangle_counts.push(surfaces.triangle_count());
        if level == 0 && rigged.is_none() {
            export.warnings = still::losses(&job, &surfaces);
        }
    }
    if let Some(rigged) = rigged.filter(|_| model.program().is_rig()) {
        export.files.push((format!("{stem}.interface.json"), rigged.tree.interface(stem).into_bytes()));
    }
    Ok(export)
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
        matches!(self, Self::Glb | Self::Gltf)
    }
}
