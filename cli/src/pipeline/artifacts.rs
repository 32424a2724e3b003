//! Meshes and pictures: where they go, and making them.

use std::path::PathBuf;

use rayon::prelude::*;
use vxs_backend_mesh::{Mesh, VertexColors, write_part_glb};
use vxs_backend_render::{Picture, Posing, Renderer, Shot, Subject};
use vxs_ir::lint::{self, Finding, Occurrence};
use vxs_ir::{Diagnostic, Model, PartId};

use super::layout::Layout;
use super::outputs::{Outputs, Replaces, check_ending};
use super::protected::Protected;
use super::renderer::LazyRenderer;
use super::{authorship, classic_files, sprite_index};
use crate::system::files::ending;
use crate::system::{files, process};

const BYTES_FOR_A_QUAD: usize = 4 * (4 * 9 + 6);

pub(crate) struct Job<'a> {
    pub(crate) product: Product<'a>,
    pub(crate) path: PathBuf,
}

/// What a job makes. Each `Vec<f64>` holds the value of every joint.
pub(crate) enum Product<'a> {
    Mesh(PartId),
    Preview(PartId, Shot),
    Still(Vec<f64>, Shot),
    Sheet(Vec<f64>, Shot),
    Filmstrip(Posing<'a>, usize, Shot),
    Movie { posing: Posing<'a>, count: usize, turns: bool, shot: Shot },
    Sprites(Posing<'a>, [usize; 2], Shot),
    Atlas(Vec<Posing<'a>>, [usize; 2], Shot),
}

/// The by-products of making artifacts, which callers reuse.
pub(crate) struct Made {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) renderer: String,
}

impl Layout {
    /// Has the mesh and the preview of a part that has gone removed.
    pub(crate) fn retire_part(&self, part: &str, outputs: &mut Outputs) {
        outputs.retire(self.mesh(part));
        outputs.retire(self.preview(part));
    }

    /// The parts that `rig.json` has now. Names that could lead out of the folder are left out.
    pub(crate) fn listed_parts(&self) -> Vec<String> {
        let parts = classic_files::read_rig(&self.rig()).ok().flatten().unwrap_or_default().parts;
        parts.into_iter().map(|part| part.name).filter(|name| vxs_ir::check_name(name).is_ok()).collect()
    }

    /// Whether a part's mesh file is there, and is what the script gives now.
    pub(crate) fn has_current_mesh(&self, model: &Model, part: PartId, mesh: &Mesh) -> bool {
        let name = &model.rig().parts[part].name;
        files::holds_output(&self.mesh(name), |out| {
            write_part_glb(out, name, mesh, model.palette(), self.vertex_colors)
        })
    }
}

impl Job<'_> {
    /// Claims the files that it writes. `replaces` is for the main one.
    pub(crate) fn claim(
        &self,
        replaces: Replaces,
        protected: &Protected,
        outputs: &mut Outputs,
    ) -> Result<(), Diagnostic> {
        outputs.claim(&self.path, replaces, protected)?;
        // The user's own picture has been checked with the flags.
        match self.product {
            _ if replaces == Replaces::Anything => {}
            Product::Mesh(_) => check_ending(&self.path, "a mesh", &["glb"])?,
            Product::Movie { .. } => {}
            _ => check_ending(&self.path, "a picture", &["png"])?,
        }
        let index = self.index_path();
        if matches!(self.product, Product::Sprites(..) | Product::Atlas(..)) {
            return outputs.claim(&index, Replaces::OurOwn, protected);
        }
        if replaces == Replaces::Anything && sprite_index::describes(&index, &self.path) {
            outputs.retire(index);
        }
        Ok(())
    }

    fn index_path(&self) -> PathBuf {
        self.path.with_extension("json")
    }

    fn draw(
        &self,
        renderer: &Renderer,
        subject: &Subject,
        model: &Model,
        outputs: &Outputs,
    ) -> Result<Vec<u8>, Diagnostic> {
        let put_index = |index: serde_json::Value| {
            let path = self.index_path();
            outputs.put(&path, authorship::sealed(&path, &format!("{index:#}")).as_bytes())
        };
        let picture = match &self.product {
            Product::Mesh(_) => return Ok(Vec::new()),
            Product::Preview(_, shot) => renderer.still(subject, &model.rig().rest_values(), shot)?,
            Product::Still(values, shot) => renderer.still(subject, values, shot)?,
            Product::Sheet(values, shot) => renderer.sheet(subject, values, shot)?,
            Product::Filmstrip(posing, count, shot) => renderer.filmstrip(subject, posing, *count, shot)?,
            Product::Movie { posing, count, turns, shot } => {
                let is_gif = ending(&self.path) == "gif";
                return renderer
                    .movie(subject, posing, *count, *turns, shot)
                    .map(|movie| if is_gif { movie.to_gif() } else { movie.to_apng() });
            }
            Product::Sprites(posing, counts, shot) => {
                let sprites = renderer.sprites(subject, posing, *counts, shot)?;
                put_index(sprite_index::of_sheet(&self.path, &sprites, posing, shot))?;
                sprites.picture
            }
            Product::Atlas(posings, counts, shot) => {
                let atlas = renderer.atlas(subject, posings, *counts, shot)?;
                put_index(sprite_index::of_atlas(&self.path, &atlas, posings))?;
                atlas.picture
            }
        };
        let encode =
            if matches!(ending(&self.path).as_str(), "jpg" | "jpeg") { Picture::to_jpeg } else { Picture::to_png };
        Ok(encode(&picture))
    }
}

/// Lints and meshes the model, and runs the claimed jobs in parallel. Pictures show `pictured`, which may be `model` itself.
pub(crate) fn make(
    model: &Model,
    (pictured, animation): (&Model, Option<&str>),
    jobs: &[Job],
    colors: VertexColors,
    renderer: &LazyRenderer,
    outputs: &Outputs,
) -> Result<Made, Diagnostic> {
    process::in_parallel(|| {
        let (renderer, (meshes, findings)) =
            rayon::join(|| renderer.get(), || rayon::join(|| Mesh::of_parts(model), || lint::run(model)));
        let renderer = renderer?;
        let meshes = meshes?;

        let own_meshes = match Mesh::of_parts_behind_glass(pictured)? {
            None if !std::ptr::eq(pictured, model) => Some(Mesh::of_parts(pictured)?),
            glazed => glazed,
        };
        // In a picture of one animation, the faults of the others would only mislead.
        let is_shown = |occurrence: &Occurrence| {
            occurrence.animation.zip(animation).is_none_or(|(own, shown)| model.rig().animations[own].name == shown)
        };
        let mut shown = findings.clone();
        shown.iter_mut().for_each(|finding| finding.occurrences.retain(is_shown));
        let subject = Subject::new(pictured, own_meshes.as_ref().unwrap_or(&meshes), &shown);
        let run = |job: &Job| match job.product {
            Product::Mesh(part) => {
                let name = &model.rig().parts[part].name;
                outputs.stream(&job.path, BYTES_FOR_A_QUAD * meshes[part].quads().len(), |out| {
                    write_part_glb(out, name, &meshes[part], model.palette(), colors)
                })
            }
            _ => outputs.put(&job.path, &job.draw(renderer, &subject, pictured, outputs)?),
        };
        jobs.par_iter().with_max_len(1).try_for_each(run)?;
        Ok(Made { meshes, findings, renderer: renderer.adapter().unwrap_or("cpu").into() })
    })
}
