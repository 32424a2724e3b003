//! From grids to coloured triangles, in the script's coordinates and unposed.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use vxs_ir::{Diagnostic, Grid, Material, MaterialId, Palette, PartId};

use super::batch::{Batch, Vertex};
use super::panel::{Panel, UNSHADED, blend};
use super::shells::Shell;
use super::texture::{Patches, Texture};
use super::watertight::{self, Corners};
use super::weld;
use super::{Coloring, Format, Job, Meshing};
use crate::mesh::see_through;
use crate::{Mesh, Quad, QuadCount};

/// The most texels of baked occlusion that a model gets, though every face gets at least one.
const OCCLUSION_TEXELS: u64 = 8 << 20;

pub(super) struct Surfaces {
    /// Sorted by shell, and then by look.
    pub(super) batches: Vec<Arc<Batch>>,
    /// The materials that an engine needs. Their colour matters only if they glow.
    pub(super) looks: Vec<Material>,
    /// For each of those, the part whose glow joints act on it.
    pub(super) lit_by: Vec<Option<PartId>>,
    pub(super) texture: Option<Texture>,
}

/// A shell's surface, before its colours have places in the texture.
enum Cut {
    /// Each quad is of one colour, and stays as it is.
    Whole(Mesh),
    /// With the patch of each, if there is a texture.
    Panels(Vec<Panel>, Vec<usize>),
}

/// Starts the texture with the declared palette, and returns the swatch of each material that has one so far. Models
/// that keep to one palette then have the same texture.
fn declared_swatches(job: &Job, patches: &mut Patches) -> Vec<Option<usize>> {
    let declared = job.model.program().declared_palette();
    let by_color: FxHashMap<_, _> = declared.iter().map(|&id| (job.palette[id].color, patches.flat(id))).collect();
    // A skin reads its finishes from textures with the same layout, so each finish needs a swatch of its own.
    let swatch = |(_, material): (_, &Material)| {
        by_color
            .get(&material.color)
            .copied()
            .filter(|_| !job.options.is_skinned || material.finish == Default::default())
    };
    job.palette.iter().map(swatch).collect()
}

impl Surfaces {
    pub(super) fn new(job: &Job, shells: &[Shell]) -> Result<Self, Diagnostic> {
        let options = job.options;
        let palette = &job.palette;
        let meshing = options.meshing(job.format);
        let is_textured = options.coloring(job.format) == Coloring::Texture;
        let new_count =
            if job.own_parts < job.model.grids().len() { QuadCount::of_flipbook } else { QuadCount::of_model };
        let meshes = mesh(job, shells, meshing, &new_count())?;
        let area: u64 = meshes.iter().map(Mesh::area).sum();
        if meshing == Meshing::Faces {
            new_count().add(area as usize)?;
        }
        let detail =
            if options.bakes_occlusion { (OCCLUSION_TEXELS / area.max(1)).isqrt().clamp(1, 4) as usize } else { 0 };

        // Occlusion from the next cells would show the steps that a smooth material hides.
        let is_shaded = |quad: &Quad| options.bakes_occlusion && !palette[quad.material].is_smooth;
        let mut patches = Patches::default();
        let mut cut = Vec::new();
        let mut count = 0;
        let mut swatches = declared_swatches(job, &mut patches);
        for (shell, mesh) in shells.iter().zip(meshes) {
            if is_plain(job) && !shell.is_halved() && !job.is_morphed(shell.part) {
                for quad in mesh.quads() {
                    swatches[quad.material.0 as usize].get_or_insert_with(|| patches.flat(quad.material));
                }
                count += mesh.quads().len();
                cut.push((shell, Cut::Whole(mesh)));
                continue;
            }
            let panels = panels(shell, &mesh, meshing, |quad| !is_textured && is_shaded(quad));
            count += panels.len();
            new_count().add(count)?;
            let mut reader = shell.grid.reader();
            let patch = |&Panel { quad, .. }: &Panel| match meshing == Meshing::Atlas || detail > 0 {
                true => patches.painted(quad, &mut reader, if is_shaded(&quad) { detail } else { 0 }),
                false => Ok(*swatches[quad.material.0 as usize].get_or_insert_with(|| patches.flat(quad.material))),
            };
            let own: Vec<_> = panels.iter().filter(|_| is_textured).map(patch).collect::<Result<_, _>>()?;
            cut.push((shell, Cut::Panels(panels, own)));
        }
        let texture = (is_textured && count > 0).then(|| patches.pack()).transpose()?;
        let mut painter =
            Painter { palette, looks: Default::default(), known: vec![None; palette.iter().len()], lit_by: None };
        let swatch = |patch: &Option<usize>| texture.as_ref()?.swatch((*patch)?);
        let swatches: Arc<[_]> = swatches.iter().map(|patch| swatch(patch).unwrap_or_default()).collect();
        let batches = cut.into_iter().enumerate().flat_map(|(index, (shell, cut))| {
            painter.begin(job.glowing(shell.part));
            let batches = match cut {
                Cut::Whole(mesh) => {
                    painter.by_look(mesh).into_iter().map(|batch| weld::welded(batch, &swatches)).collect()
                }
                Cut::Panels(panels, patches) => {
                    let corners =
                        (meshing == Meshing::Watertight).then(|| Corners::of(panels.iter().map(|panel| panel.quad)));
                    painter.batches(
                        shell,
                        &panels,
                        corners.as_ref(),
                        texture.as_ref().map(|texture| (texture, &patches[..])),
                    )
                }
            };
            let &Shell { part, chunk, fineness, .. } = shell;
            let swatches = &swatches;
            batches.into_iter().map(move |batch| {
                Arc::new(Batch { shell: index, part, chunk, fineness, swatches: swatches.clone(), ..batch })
            })
        });
        let batches = batches.collect();
        let (looks, lit_by) = painter.looks.into_iter().unzip();
        Ok(Self { batches, looks, lit_by, texture })
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.batches.iter().map(|batch| batch.triangle_count()).sum()
    }
}

/// Whether each quad shows one swatch, and needs no further cutting.
fn is_plain(&Job { format, options, .. }: &Job) -> bool {
    let is_textured = options.coloring(format) == Coloring::Texture;
    format.has_rig() && is_textured && options.meshing(format) == Meshing::Greedy && !options.bakes_occlusion
}

fn mesh(job: &Job, shells: &[Shell], meshing: Meshing, made: &QuadCount) -> Result<Vec<Mesh>, Diagnostic> {
    let palette = &job.palette;
    let see_through = see_through(palette);
    let mut first_with = FxHashMap::default();
    // Two kinds of glass have faces between them, so they stay apart.
    let stand_in = |(id, material): (MaterialId, &Material)| {
        if material.is_see_through() {
            id
        } else {
            *first_with.entry((material.look(), material.is_smooth)).or_insert(id)
        }
    };
    let stand_ins: Vec<_> = palette.iter().filter(|_| meshing == Meshing::Atlas).map(stand_in).collect();
    let flat = |shell: &Shell| match meshing {
        Meshing::Atlas => {
            Mesh::within_budget(&Grid::united([&*shell.grid], |_, id| stand_ins[id.0 as usize])?, &see_through, made)
        }
        _ => Mesh::within_budget(&shell.grid, &see_through, made),
    };
    let step = if is_plain(job) { weld::STEP } else { 1 };
    // An STL's normals are those of its triangles.
    let mesh = |shell: &Shell| {
        if job.format == Format::Stl { flat(shell) } else { flat(shell)?.smoothed(&shell.grid, palette, step, made) }
    };
    shells.par_iter().map(mesh).collect()
}

fn panels(shell: &Shell, mesh: &Mesh, meshing: Meshing, is_shaded: impl Fn(&Quad) -> bool) -> Vec<Panel> {
    let mut panels = Vec::with_capacity(mesh.quads().len());
    let mut reader = shell.grid.reader();
    let mut add = |quad: Quad| match is_shaded(&quad) {
        true => Panel::shaded(quad, &mut reader, &mut panels),
        false => panels.push(Panel { quad, shade: UNSHADED }),
    };
    for &quad in mesh.quads() {
        if meshing == Meshing::Faces { quad.faces().for_each(&mut add) } else { add(quad) }
    }
    panels
}

struct Painter<'a> {
    palette: &'a Palette,
    looks: indexmap::IndexSet<(Material, Option<PartId>), FxBuildHasher>,
    lit_by: Option<PartId>,
    /// Each material's look and linear colour.
    known: Vec<Option<(usize, [f32; 3])>>,
}

impl Painter<'_> {
    /// What glows on a part with glow joints gets materials of its own.
    fn begin(&mut self, lit_by: Option<PartId>) {
        if std::mem::replace(&mut self.lit_by, lit_by) != lit_by {
            self.known.fill(None);
        }
    }

    #[inline]
    fn look_of(&mut self, id: MaterialId) -> (usize, [f32; 3]) {
        *self.known[id.0 as usize].get_or_insert_with(|| {
            let material = self.palette[id];
            let lit_by = self.lit_by.filter(|_| material.at_night().finish.glow > 0);
            (self.looks.insert_full((material.look(), lit_by)).0, material.color.linear())
        })
    }

    /// The first look is usually the only one, so its quads stay where they are.
    fn by_look(&mut self, mesh: Mesh) -> Vec<Batch> {
        let mut quads = mesh.into_quads();
        let mut others = BTreeMap::<_, Vec<_>>::new();
        let Some((first, _)) = quads.first().map(|quad| self.look_of(quad.material)) else { return Vec::new() };
        quads.retain(|quad| {
            let (look, _) = self.look_of(quad.material);
            if look != first {
                others.entry(look).or_default().push(*quad);
            }
            look == first
        });
        others.insert(first, quads);
        others.into_iter().map(|(look, quads)| Batch { look, quads, ..Batch::default() }).collect()
    }

    fn batches(
        &mut self,
        shell: &Shell,
        panels: &[Panel],
        corners: Option<&Corners>,
        textured: Option<(&Texture, &[usize])>,
    ) -> Vec<Batch> {
        let mut batches = BTreeMap::new();
        let mut outline = Vec::new();
        for (index, panel) in panels.iter().enumerate() {
            let (look, color) = self.look_of(panel.quad.material);
            let batch = batches.entry(look).or_insert_with(|| Batch { look, ..Batch::default() });
            // The first look is usually the only one.
            if index == 0 {
                batch.vertices.reserve(4 * panels.len());
                batch.indices.reserve(6 * panels.len());
            }
            let swatch = textured.and_then(|(texture, patches)| texture.swatch(patches[index]));
            if let (Some([u, v]), None) = (swatch, corners) {
                let first = batch.vertices.len() as u32;
                let Quad { face, lean, .. } = panel.quad;
                batch.indices.extend([first, first + 1, first + 2, first, first + 2, first + 3]);
                batch.vertices.extend(panel.quad.corners().map(|point| Vertex {
                    position: shell.position(point),
                    face,
                    lean,
                    paint: [u, v, 0.0],
                }));
                continue;
            }
            // The diagonal joins the corners that are nearer in shade, which keeps a crease from smearing.
            let mut rectangle = panel.quad.corners();
            let [a, b, c, d] = panel.shade;
            rectangle.rotate_left(usize::from((a - d).abs() < (b - c).abs()));
            outline.clear();
            let opposite = corners.map(|corners| corners.outline(rectangle, &mut outline));
            outline.extend(rectangle.into_iter().filter(|_| opposite.is_none()));
            let first = batch.vertices.len();
            watertight::triangles(&outline, opposite.unwrap_or(2), |triangle| {
                batch.indices.extend(triangle.map(|corner| (first + corner) as u32));
            });
            batch.vertices.extend(outline.iter().map(|&point| {
                let paint = textured.map_or_else(
                    || color.map(|part| part * blend(panel.shade, panel.share(point))),
                    |(texture, patches)| {
                        let [u, v] = texture.coordinates(patches[index], panel.share(point));
                        [u, v, 0.0]
                    },
                );
                Vertex { position: shell.position(point), face: panel.quad.face, lean: panel.quad.lean, paint }
            }));
        }
        batches.into_values().collect()
    }
}
