//! A whole model as one file for game engines and 3D tools.
//!
//! The surface of each part is cut into panels and coloured, the rig becomes a tree of nodes, and curves are baked
//! to straight segments. The same model and options give the same bytes.

mod batch;
mod clip;
mod content;
mod engine;
mod glow;
mod gltf;
mod humanoid;
mod interface;
mod layers;
mod names;
mod nodes;
mod options;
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
mod weld;

use vxs_ir::{Code, DAffine3, DVec3, Diagnostic, Item, Model, Palette, PartId, Role, limits};

pub use self::content::Content;
use self::engine::{Bodies, Habits};
pub use self::engine::{Engine, Forward};
use self::humanoid::Humanoid;
pub use self::options::{Anchor, Coloring, Format, Layout, MOST_LODS, Meshing, Options};
use self::placement::Placement;
use self::preset::Preset;
use self::shells::Shell;
pub use self::still::plain_name;
use self::surface::Surfaces;

/// How far, in voxels, a baked clip may put a voxel from where posing does.
pub const TOLERANCE: f64 = 0.05;

/// What an export made.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// The name and bytes of each file, the main one first. The others belong in its folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// Triangles in the main file, and then in each coarser version.
    pub triangle_counts: Vec<usize>,
    /// The size of the box around the model, along the file's axes and in its units.
    pub size: DVec3,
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
    glowing_parts: Vec<PartId>,
}

/// Exports a model. The files' names start with `stem`.
pub fn export(model: &Model, format: Format, stem: &str, options: &Options) -> Result<Export, Diagnostic> {
    let (export, files) = prepare(model, format, stem, options)?;
    Ok(Export { files: files.into_iter().map(|(name, content)| (name, content.to_vec())).collect(), ..export })
}

/// Like [`export`], but the files come apart, and their vertices are made only as they are written.
pub fn prepare(
    model: &Model,
    format: Format,
    stem: &str,
    options: &Options,
) -> Result<(Export, Vec<(String, Content)>), Diagnostic> {
    options.check(format)?;
    let alive = model.alive(|_| format.has_rig(), !options.omits_particles)?;
    let model = preset::completed(&alive, format, options);
    let own_parts = model.rig().parts.len();
    let unfolded = model.unfolded();
    let mut export = Export::default();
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
    if solid.is_some() && model.rig().parts.iter().any(|part| part.fineness.is_fine()) {
        let warning = Code::LostInExport.warning("one solid has voxels of one size, so the finer ones are sampled");
        export.warnings.push(warning.with_hint("an .stl without `--for print` keeps them, as shells of their own"));
    }
    let is_switched = |item: &&Item| item.shown_with.is_some() && matches!(item.role, Role::Lamp { .. });
    let switched = Vec::from_iter(model.rig().items.iter().filter(is_switched).map(|item| &item.name));
    if !switched.is_empty() && matches!(format, Format::Glb | Format::Gltf | Format::Vrm) {
        let message =
            format!("glTF cannot switch a light with a frame, so these lamps have none: {}", limits::listed(switched));
        let hint = "each is a node under its frame's, with its numbers in `extras.lamp` for the game to light";
        export.warnings.push(Code::LostInExport.warning(message).with_hint(hint));
    }
    let model = solid.as_ref().map_or(&*unfolded, |(solid, _)| solid);
    let options = &preset.options;
    let palette = if options.is_night { model.palette().at_night() } else { model.palette().clone() };
    let placement = Placement::new(model, format, options);
    let habits = preset.habits;
    let humanoid = preset.humanoid.as_ref();
    let glowing_parts = glow::parts(model.rig());
    Job { model, palette, format, options, placement, habits, humanoid, own_parts, glowing_parts }.write(stem, export)
}

impl Job<'_> {
    fn write(&self, stem: &str, mut export: Export) -> Result<(Export, Vec<(String, Content)>), Diagnostic> {
        let mut files = Vec::new();
        export.size = self.placement.size_of(self.model, &self.pose());
        let rigged = self.format.has_rig().then(|| gltf::Rigged::new(self, stem, &mut export)).transpose()?;
        let mut shells = Shell::all_of(self, rigged.as_ref().map(|rigged| &rigged.tree))?;
        for level in 0..=self.options.lods {
            if level > 0 {
                shells.iter_mut().try_for_each(Shell::halve)?;
            }
            let stem = if level == 0 { stem.to_owned() } else { format!("{stem}.lod{level}") };
            let surfaces = Surfaces::new(self, &shells)?;
            let mut warnings = Vec::new();
            let (main, others) = match &rigged {
                Some(rigged) => (gltf::write(self, rigged, (&shells, &surfaces), &stem, &mut warnings), Vec::new()),
                None => {
                    let label = still::Label { stem: &stem, level };
                    let (main, others) =
                        still::writer(self.format).map(|write| write(self, &label, &surfaces)).unwrap_or_default();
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
        let has_colliders = self.model.rig().items.iter().any(|item| matches!(item.role, Role::Collider { .. }));
        match self.habits.filter(|_| has_colliders).map(|habits| habits.bodies) {
            Some(Bodies::Script(ending, text)) => {
                files.push((format!("{stem}.bodies.{ending}"), Vec::from(text).into()))
            }
            Some(Bodies::Extras) => export.choices.push("colliders stay as extras, for the game to read".into()),
            _ => {}
        }
        let plays_once = self.model.rig().animations.iter().any(|clip| clip.has_keys() && !clip.playback.looping);
        export
            .choices
            .extend(self.habits.and_then(|habits| habits.to_play_once).filter(|_| plays_once).map(String::from));
        export.choices.extend(
            self.habits.and_then(|habits| habits.to_retarget).filter(|_| self.humanoid.is_some()).map(String::from),
        );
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

    fn layout(&self) -> Layout {
        self.options.layout.unwrap_or(Layout::Joints)
    }

    /// Whether one node takes all a part's joints.
    fn is_bone(&self, part: PartId) -> bool {
        self.layout() == Layout::Parts || self.model.rig().is_simulated(part)
    }

    /// The part whose glow joints act on a part, if it has any.
    fn glowing(&self, part: PartId) -> Option<PartId> {
        Some(self.model.rig().owner(part)).filter(|owner| self.glowing_parts.contains(owner))
    }

    /// Whether a part shows a flipbook's frame, and is hidden in clips by a morph target in place of a scale.
    fn is_morphed(&self, part: PartId) -> bool {
        part.index() >= self.own_parts
            && !self.options.is_skinned
            && self.layout() == Layout::Parts
            && self.habits.is_some_and(|habits| habits.blends_steps)
    }
}
