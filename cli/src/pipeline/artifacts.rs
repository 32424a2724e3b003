//! Meshes and pictures: where they go, and making them.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use vxs_backend_mesh::{Mesh, VertexColors, write_part_glb};
use vxs_backend_render::{Posing, Renderer, Shot, Subject};
use vxs_ir::lint::{self, Finding};
use vxs_ir::{Code, Diagnostic, Model};

use super::renderer::LazyRenderer;
use super::sprite_index;
use crate::system::files::{self, Staged, shown};
use crate::system::process;

/// Four vertices of nine numbers, and six indices.
const BYTES_FOR_A_QUAD: usize = 4 * (4 * 9 + 6);

/// Where a model's artifacts go. `{part}` and `{view}` stand for names.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The folder that the other paths are relative to.
    pub(crate) base: PathBuf,
    pub(crate) actions: String,
    pub(crate) preview: String,
    pub(crate) mesh: String,
    pub(crate) scene: String,
    pub(crate) rig: String,
    pub(crate) vertex_colors: VertexColors,
}

/// One file to make.
pub(crate) struct Job<'a> {
    pub(crate) product: Product<'a>,
    pub(crate) path: PathBuf,
}

/// What a job makes. Each `Vec<f64>` holds the value of every joint.
pub(crate) enum Product<'a> {
    Mesh(usize),
    Preview(usize, Shot),
    Still(Vec<f64>, Shot),
    Sheet(Vec<f64>, Shot),
    Filmstrip(Posing<'a>, usize, Shot),
    Movie { posing: Posing<'a>, count: usize, turns: bool, shot: Shot },
    Sprites(Posing<'a>, [usize; 2], Shot),
    Atlas(Vec<Posing<'a>>, [usize; 2], Shot),
}

/// Files that no artifact may replace.
pub(crate) struct Protected(Vec<PathBuf>);

/// The by-products of making artifacts, which callers reuse.
pub(crate) struct Made {
    /// The mesh of each part.
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) findings: Vec<Finding>,
    /// The adapter's name, or `cpu`.
    pub(crate) renderer: String,
}

impl Layout {
    /// A layout with the classic tool's default file names.
    pub(crate) fn new(is_rig: bool, base: PathBuf) -> Self {
        let [actions, preview, mesh] = match is_rig {
            true => ["parts/{part}.actions.json", "parts/{part}.png", "meshes/{part}.glb"],
            false => ["actions.json", "model.png", "mesh.glb"],
        }
        .map(String::from);
        Self {
            base,
            actions,
            preview,
            mesh,
            scene: "scene/{view}.png".into(),
            rig: "rig.json".into(),
            vertex_colors: VertexColors::Linear,
        }
    }

    /// The folder that `vxs` builds a script into by default.
    pub(crate) fn default_folder(script: &Path) -> PathBuf {
        let stem = script.file_stem().filter(|stem| !matches!(stem.to_str(), Some("." | "..")));
        Path::new("out").join(stem.unwrap_or("model".as_ref()))
    }

    pub(crate) fn actions(&self, part: &str) -> PathBuf {
        self.base.join(self.actions.replace("{part}", part))
    }

    pub(crate) fn preview(&self, part: &str) -> PathBuf {
        self.base.join(self.preview.replace("{part}", part))
    }

    pub(crate) fn mesh(&self, part: &str) -> PathBuf {
        self.base.join(self.mesh.replace("{part}", part))
    }

    pub(crate) fn scene(&self, view: &str) -> PathBuf {
        self.base.join(self.scene.replace("{view}", view))
    }

    pub(crate) fn rig(&self) -> PathBuf {
        self.base.join(&self.rig)
    }

    /// Whether a part's mesh file is there, and is what the script gives now.
    pub(crate) fn has_current_mesh(&self, model: &Model, part: usize, mesh: &Mesh) -> bool {
        let name = &model.rig().parts[part].name;
        files::holds_output(&self.mesh(name), |out| {
            write_part_glb(out, name, mesh, model.palette(), self.vertex_colors)
        })
    }
}

impl Protected {
    pub(crate) fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        Self(paths.into_iter().filter_map(|path| dunce::canonicalize(path).ok()).collect())
    }

    /// Refuses a path that is, or links to, a script or one of these files.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        let real = dunce::canonicalize(path).ok();
        if is_script_name(path)
            || real
                .as_ref()
                .is_some_and(|real| is_script_name(real) || self.0.contains(real) || starts_like_script(real))
        {
            return Err(Code::ProtectedFile
                .error(format!("refusing to write over {}", shown(path)))
                .with_hint("it is a script, or a file that the script depends on: choose another path"));
        }
        Ok(())
    }
}

impl Job<'_> {
    /// The files that it writes.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        [self.path.clone()]
            .into_iter()
            .chain(matches!(self.product, Product::Sprites(..) | Product::Atlas(..)).then(|| self.index_path()))
    }

    fn index_path(&self) -> PathBuf {
        self.path.with_extension(if self.path.extension().is_some_and(|ending| ending == "json") {
            "index.json"
        } else {
            "json"
        })
    }

    fn write_index(&self, index: &serde_json::Value) -> Result<(), Diagnostic> {
        files::write(&self.index_path(), format!("{index:#}\n").as_bytes())
    }

    fn draw(&self, renderer: &Renderer, subject: &Subject, model: &Model) -> Result<Vec<u8>, Diagnostic> {
        let picture = match &self.product {
            Product::Mesh(_) => return Ok(Vec::new()),
            Product::Preview(_, shot) => renderer.still(subject, &model.rig().rest_values(), shot)?,
            Product::Still(values, shot) => renderer.still(subject, values, shot)?,
            Product::Sheet(values, shot) => renderer.sheet(subject, values, shot)?,
            Product::Filmstrip(posing, count, shot) => renderer.filmstrip(subject, posing, *count, shot)?,
            Product::Movie { posing, count, turns, shot } => {
                let is_gif = self.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gif"));
                return renderer
                    .movie(subject, posing, *count, *turns, shot)
                    .map(|movie| if is_gif { movie.to_gif() } else { movie.to_apng() });
            }
            Product::Sprites(posing, counts, shot) => {
                let sprites = renderer.sprites(subject, posing, *counts, shot)?;
                self.write_index(&sprite_index::of_sheet(&self.path, &sprites, posing, shot))?;
                sprites.picture
            }
            Product::Atlas(posings, counts, shot) => {
                let atlas = renderer.atlas(subject, posings, *counts, shot)?;
                self.write_index(&sprite_index::of_atlas(&self.path, &atlas, posings))?;
                atlas.picture
            }
        };
        Ok(picture.to_png())
    }
}

/// Lints and meshes the model, and runs the jobs in parallel. Pictures show `pictured`, which may be `model` itself.
pub(crate) fn make(
    model: &Model,
    (pictured, animation): (&Model, Option<&str>),
    jobs: &[Job],
    colors: VertexColors,
    renderer: &LazyRenderer,
) -> Result<Made, Diagnostic> {
    process::in_parallel(|| {
        let (renderer, (meshes, findings)) =
            rayon::join(|| renderer.get(), || rayon::join(|| Mesh::of_parts(model), || lint::run(model)));
        let (renderer, meshes) = (renderer?, meshes?);

        let own_meshes = match Mesh::of_parts_behind_glass(pictured)? {
            None if !std::ptr::eq(pictured, model) => Some(Mesh::of_parts(pictured)?),
            glazed => glazed,
        };
        // In a picture of one animation, the faults of the others would only mislead.
        let is_shown = |finding: &&Finding| {
            finding.animation.zip(animation).is_none_or(|(own, shown)| model.rig().animations[own].name == shown)
        };
        let shown: Vec<_> = findings.iter().filter(is_shown).cloned().collect();
        let subject = Subject::new(pictured, own_meshes.as_ref().unwrap_or(&meshes), &shown);
        let run = |job: &Job| match job.product {
            Product::Mesh(part) => {
                let name = &model.rig().parts[part].name;
                let fill = |out: &mut dyn Write| write_part_glb(out, name, &meshes[part], model.palette(), colors);
                if files::holds_output(&job.path, fill) {
                    Ok(())
                } else {
                    Staged::of_length(&job.path, BYTES_FOR_A_QUAD * meshes[part].quads().len(), fill)?.commit()
                }
            }
            _ => files::write(&job.path, &job.draw(renderer, &subject, pictured)?),
        };
        jobs.par_iter().with_max_len(1).try_for_each(run)?;
        Ok(Made { meshes, findings, renderer: renderer.adapter().unwrap_or("cpu").into() })
    })
}

fn is_script_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vxs"))
}

fn starts_like_script(path: &Path) -> bool {
    let mut start = [0; 5];
    path.is_file() && files::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"vxs 1"
}
