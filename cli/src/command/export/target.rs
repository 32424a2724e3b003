//! What a model is exported as, and making the bytes of that.

use std::borrow::Cow;
use std::path::Path;

use vxs_backend_mesh::export;
use vxs_ir::bake::Baking;
use vxs_ir::interchange::voxels;
use vxs_ir::{Choice, Code, DVec3, Diagnostic, Model};

use super::flags::{MeshFlags, endings, takes};
use crate::command::choose_animation;
use crate::system::files::{ending, shown};

pub(super) enum Target {
    Mesh(export::Format, export::Options),
    Voxels(voxels::Format, voxels::WriteOptions),
    Page,
}

/// The pose flags.
#[derive(Default)]
pub(super) struct PoseFlags {
    pub(super) time: Option<f64>,
    pub(super) animation: Option<String>,
    pub(super) baking: Option<Baking>,
}

#[derive(Default)]
pub(super) struct Made {
    pub(super) files: Vec<(String, export::Content)>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) triangle_counts: Vec<usize>,
    pub(super) cube_count: Option<usize>,
    pub(super) choices: Vec<String>,
    /// Along the file's axes, with the unit.
    pub(super) size: Option<(DVec3, &'static str)>,
}

impl Target {
    pub(super) fn of(out: &Path, mesh: &MeshFlags, posing: &PoseFlags) -> Result<Self, Diagnostic> {
        let ending = ending(out);
        if !endings().contains(&ending.as_str()) {
            let known = endings().join(", .");
            return Err(Code::UnknownFormat
                .error(format!("the ending of {} names no format; the known ones are .{known}", shown(out)))
                .with_hint("game engines take .glb; `render` writes pictures"));
        }
        let poses = [
            ("time", posing.time.is_some()),
            ("animation", posing.animation.is_some()),
            ("bake", posing.baking.is_some()),
        ];
        let unfit = mesh.given().into_iter().filter(|(flag, _)| !takes(&ending, flag));
        if let Some((flag, _)) = unfit.chain(poses.into_iter().filter(|_| ending == "html")).find(|flag| flag.1) {
            let other = if flag == "blocks" { "schem" } else { mesh.usual_ending() };
            let error = Code::Usage.error(format!("--{flag} has no meaning for .{ending}"));
            return Err(error.with_hint(format!("leave it out, or export to .{other}")));
        }
        if !mesh.suits(&ending) {
            let error = Code::Usage.error(format!("the program that --for names does not load .{ending}"));
            return Err(error.with_hint(format!("export to X.{}", mesh.usual_ending())));
        }
        let Some(format) = export::Format::from_word(&ending) else {
            return Ok(
                voxels::Format::from_word(&ending).map_or(Self::Page, |own| Self::Voxels(own, mesh.voxel_options()))
            );
        };
        if format == export::Format::Vrm && posing.baking.is_some() {
            return Err(Code::Usage
                .error("a .vrm needs the bones that --bake takes away")
                .with_hint("leave out --bake"));
        }
        let mut options = mesh.options();
        options.joint_values = (posing.is_asked() && posing.baking.is_none()).then(Vec::new);
        options.check(format).map(|()| Self::Mesh(format, options))
    }
}

impl PoseFlags {
    fn is_asked(&self) -> bool {
        self.time.is_some() || self.animation.is_some()
    }

    pub(super) fn meshes(
        &self,
        model: &Model,
        format: export::Format,
        mut options: export::Options,
        stem: &str,
    ) -> Result<Made, Diagnostic> {
        let is_posed = self.baking.is_some() || self.is_asked();
        let alive = is_posed.then(|| model.alive(|_| true, !options.omits_particles)).transpose()?;
        let model = alive.as_deref().unwrap_or(model);
        let baked = self.baked(model, self.baking.clone(), format.has_rig())?;
        baked.iter().try_for_each(|_| options.place_like(model, format))?;
        let model = baked.as_ref().unwrap_or(model);
        if let Some(values) = &mut options.joint_values {
            let model = model.unfolded();
            *values = model
                .rig()
                .values_at(choose_animation(model.rig(), self.animation.as_deref())?, self.time.unwrap_or(0.0));
        }
        let (export::Export { warnings, triangle_counts, choices, size, .. }, files) =
            export::prepare(model, format, stem, &options)?;
        let unit = match options.engine {
            Some(export::Engine::Print) => "mm",
            _ if format.is_in_metres() => "m",
            _ => "units",
        };
        Ok(Made { files, warnings, triangle_counts, choices, size: Some((size, unit)), cube_count: None })
    }

    pub(super) fn voxels(
        &self,
        model: &Model,
        format: voxels::Format,
        options: &voxels::WriteOptions,
        stem: &str,
    ) -> Result<Made, Diagnostic> {
        // Without joints, baking is the only way to pose voxels.
        let needs_baking = self.time.is_some() || self.animation.is_some() && !format.has_joints();
        let baking = self.baking.clone().or(needs_baking.then(Baking::default));
        let alive = baking.is_some().then(|| model.fully_alive()).transpose()?;
        let chosen =
            match (self.baked(alive.as_deref().unwrap_or(model), baking, format.has_frames())?, &self.animation) {
                (Some(baked), _) => Cow::Owned(baked),
                (None, Some(name)) => Cow::Owned(model.with_only(choose_animation(model.rig(), Some(name))?)),
                (None, None) => Cow::Borrowed(model),
            };
        let voxels::Written { files, warnings, choices, cube_count, .. } =
            voxels::write_with(&chosen, format, stem, options)?;
        Ok(Made {
            files: files.into_iter().map(|(name, bytes)| (name, bytes.into())).collect(),
            warnings,
            choices,
            cube_count,
            ..Made::default()
        })
    }

    /// The model with its poses as voxels, if that is asked for.
    fn baked(&self, model: &Model, baking: Option<Baking>, has_frames: bool) -> Result<Option<Model>, Diagnostic> {
        let Some(mut baking) = baking else { return Ok(None) };
        let chosen = self.is_asked().then(|| choose_animation(model.rig(), self.animation.as_deref())).transpose()?;
        let name = chosen.map(|animation| animation.name.clone());
        baking.moment = name.clone().map(|name| (name, self.time.unwrap_or(0.0)));
        baking.animations =
            if self.time.is_some() || !has_frames { Some(Vec::new()) } else { name.map(|name| vec![name]) };
        model.baked(&baking).map(Some)
    }
}
