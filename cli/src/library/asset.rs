//! A compiled script, and what can be made of it.

use std::sync::OnceLock;

use vxs_backend_mesh::Mesh;
use vxs_backend_mesh::export::{self, Export, Format, Options};
use vxs_backend_render::{Backend, Overlay, Picture, Renderer, Shot, Subject};
use vxs_ir::lint::{self, Finding};
use vxs_ir::{Diagnostic, Model, Player};
use vxs_lang::Sources;

use super::{Error, Problem};

/// A compiled model. It can be shared among threads.
#[derive(Debug)]
pub struct Asset {
    /// As the script has it.
    written: Model,
    /// With its pieces, if it has any.
    alive: Option<Model>,
    sources: Sources,
    script_warnings: Vec<Diagnostic>,
    findings: OnceLock<Vec<Finding>>,
    meshes: OnceLock<Result<Vec<Mesh>, Diagnostic>>,
}

impl Asset {
    pub(super) fn new(written: Model, sources: Sources, script_warnings: Vec<Diagnostic>) -> Result<Self, Error> {
        let alive = match written.fully_alive().map_err(|error| Error::new(&sources, [&error]))? {
            std::borrow::Cow::Owned(alive) => Some(alive),
            std::borrow::Cow::Borrowed(_) => None,
        };
        Ok(Self { written, alive, sources, script_warnings, findings: OnceLock::new(), meshes: OnceLock::new() })
    }

    /// Its voxels and its rig. The pieces of cloth, ropes, water and particles are further parts, after the script's own.
    pub fn model(&self) -> &Model {
        self.alive.as_ref().unwrap_or(&self.written)
    }

    /// What `vxs check` would warn of. The lints run on the first call.
    pub fn warnings(&self) -> Vec<Problem> {
        let lints = self.findings().iter().map(|finding| &finding.diagnostic);
        Problem::all(&self.sources, self.script_warnings.iter().chain(lints))
    }

    /// The whole model with its clips, as `vxs export` writes a `.glb`.
    pub fn glb(&self) -> Result<Vec<u8>, Error> {
        Ok(self.export(Format::Glb, "model", &Options::default())?.files.swap_remove(0).1)
    }

    /// The files of any mesh format. Their names start with `stem`.
    pub fn export(&self, format: Format, stem: &str, options: &Options) -> Result<Export, Error> {
        self.located(export::export(&self.written, format, stem, options))
    }

    /// The model at rest as a PNG, as `vxs render` draws it on the CPU.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let renderer = self.located(Renderer::new(Backend::Cpu))?;
        Ok(self.draw(&renderer, &self.model().rig().rest_values(), &Shot::default())?.to_png())
    }

    /// A picture with each joint at a value, such as [`Player::values`] gives.
    pub fn draw(&self, renderer: &Renderer, joint_values: &[f64], shot: &Shot) -> Result<Picture, Error> {
        let mesh = || Mesh::of_parts_behind_glass(self.model())?.map_or_else(|| Mesh::of_parts(self.model()), Ok);
        let meshes = self.located(self.meshes.get_or_init(mesh).as_deref().map_err(Diagnostic::clone))?;
        let findings = if shot.overlays.contains(&Overlay::Lints) { self.findings() } else { &[] };
        self.located(renderer.still(&Subject::new(self.model(), meshes, findings), joint_values, shot))
    }

    /// A player for its animations.
    pub fn player(&self) -> Player<'_> {
        Player::new(self.model().rig())
    }

    fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| lint::run(&self.written))
    }

    fn located<T>(&self, result: Result<T, Diagnostic>) -> Result<T, Error> {
        result.map_err(|error| Error::new(&self.sources, [&error]))
    }
}
