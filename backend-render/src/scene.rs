//! What a picture shows.

use std::borrow::Cow;
use std::sync::OnceLock;

use glam::Vec3;
use vxs_backend_mesh::{Lean, Mesh, Quad};
use vxs_ir::lint::Finding;
use vxs_ir::{
    Action, Background, Bounds, Builder, Cell, Color, DAffine3, DVec3, Fineness, Grid, Item, LatticeShape, Material,
    MaterialId, Model, Operation, Origin, Palette, PartId, PieceKind,
};

use crate::{Anchor, Overlay, Shot, Style};

/// The colour of cells that a lint has flagged.
pub(crate) const FAULT: Color = Color([255, 0, 220]);
const CLAY: Color = Color([226, 224, 220]);

/// A meshed model, ready to be pictured any number of times.
pub struct Subject<'a> {
    pub(crate) model: &'a Model,
    pub(crate) meshes: &'a [Mesh],
    bounds: Vec<Option<Bounds>>,
    pub(crate) findings: &'a [Finding],
    ground: OnceLock<Option<Ground>>,
    night_palette: OnceLock<Palette>,
    pub(crate) backdrop: OnceLock<Color>,
    /// For each part, the number of the chunk that each cell is in.
    chunks: OnceLock<Vec<Option<Grid>>>,
}

struct Ground {
    model: Model,
    mesh: Mesh,
    /// Each of its cells is one square.
    matrix: DAffine3,
}

/// Meshed parts, each in its place. Where the faces of two coincide, the later part shows.
pub(crate) struct Scene<'a> {
    pub(crate) parts: Vec<Placed<'a>>,
    /// The model's palette, and then any others: the ground's, and one for each part whose glow is turned up or down.
    pub(crate) palettes: Vec<Cow<'a, Palette>>,
    pub(crate) background: Background,
    /// A box that the picture must hold too.
    pub(crate) canvas: Option<Bounds>,
    /// At night, each lamp with the matrix of its part and the factor on its light.
    pub(crate) lamps: Option<Vec<(&'a Item, DAffine3, f64)>>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Standing {
    Ground,
    /// A particle, which may be anywhere.
    Passing,
    /// It casts shadows, but may be out of the picture.
    Shown,
    Framed,
}

pub(crate) struct Placed<'a> {
    pub(crate) standing: Standing,
    /// That of the cells that its bounds, mesh, grid and matrix count in.
    pub(crate) fineness: Fineness,
    pub(crate) bounds: Bounds,
    pub(crate) mesh: &'a Mesh,
    pub(crate) grid: &'a Grid,
    pub(crate) matrix: DAffine3,
    pub(crate) palette: usize,
    /// Whether it is cut from something larger, so that its edges are no real ones.
    pub(crate) is_piece: bool,
    /// A colour to draw the whole part in, in place of its materials.
    pub(crate) tint: Option<Color>,
    /// Cells to draw in the colour of a fault.
    pub(crate) flagged: Vec<&'a Grid>,
    /// The number of the chunk that each cell is in, to colour it by.
    pub(crate) chunks: Option<&'a Grid>,
}

/// A glowing quad.
pub(crate) struct Panel {
    pub(crate) corner: Vec3,
    pub(crate) sides: [Vec3; 2],
    pub(crate) normal: Vec3,
    pub(crate) light: Vec3,
}

impl Panel {
    pub(crate) fn power(&self) -> Vec3 {
        self.light * self.sides[0].cross(self.sides[1]).length()
    }
}

impl<'a> Subject<'a> {
    /// A model with the mesh of each part, which should have the faces behind any glass. The findings are for [`Overlay::Lints`].
    pub fn new(model: &'a Model, meshes: &'a [Mesh], findings: &'a [Finding]) -> Self {
        Self {
            model,
            meshes,
            bounds: model.grids().iter().map(|grid| grid.shown().0.bounds()).collect(),
            findings,
            ground: OnceLock::new(),
            night_palette: OnceLock::new(),
            backdrop: OnceLock::new(),
            chunks: OnceLock::new(),
        }
    }

    /// Each part's matrix for a shot, given the value of each joint. A part that the shot leaves out has none.
    pub(crate) fn pose(&self, values: &[f64], shot: &Shot) -> Vec<Option<DAffine3>> {
        let alone = |only: PartId| {
            let rig = self.model.rig();
            let rest = rig.rest_pose();
            let piece =
                |part: PartId| Some(rest[only].inverse() * rest[part]).filter(|matrix| !Model::is_hidden_by(matrix));
            let matrix = |part| {
                if part == only { Some(DAffine3::IDENTITY) } else { piece(part).filter(|_| rig.owner(part) == only) }
            };
            rig.part_ids().map(matrix).collect()
        };
        shot.only_part.map_or_else(
            || {
                self.model
                    .rig()
                    .pose(values)
                    .into_iter()
                    .map(|matrix| Some(matrix).filter(|matrix| !Model::is_hidden_by(matrix)))
                    .collect()
            },
            alone,
        )
    }

    pub(crate) fn scene(&self, values: &[f64], shot: &Shot) -> Scene<'_> {
        let pose = self.pose(values, shot);
        let palette = self.model.palette();
        let palette = if shot.is_night { self.night_palette.get_or_init(|| palette.at_night()) } else { palette };
        // A frame's lamp hangs on the frame once that is a part. Until then no frame shows.
        let rig = self.model.rig();
        let present = rig.items.iter().filter(|item| item.shown_with.is_none() || rig.frames.is_empty());
        let glows = rig.glows(values);
        let lamps = || present.filter_map(|item| Some((item, pose[item.part]?, glows[item.part]))).collect();
        let mut scene = Scene {
            parts: Vec::new(),
            palettes: vec![Cow::Borrowed(palette)],
            background: self.background(shot),
            canvas: None,
            lamps: shot.is_night.then(lamps),
        };
        // From below, a floor would hide the model.
        let ground = (shot.has_ground && shot.direction.elevation >= 0.0)
            .then(|| self.ground.get_or_init(|| Ground::under(self.model)));
        if let Some(Some(Ground { model, mesh, matrix })) = ground
            && let Some(bounds) = model.grids()[0].bounds()
        {
            scene.parts.push(Placed {
                standing: Standing::Ground,
                fineness: Fineness::default(),
                bounds,
                mesh,
                grid: &model.grids()[0],
                matrix: *matrix,
                palette: 1,
                is_piece: true,
                tint: None,
                flagged: Vec::new(),
                chunks: None,
            });
            scene.palettes.push(Cow::Borrowed(model.palette()));
        }
        let mut dimmed = std::collections::BTreeMap::from([(1f64.to_bits(), 0)]);
        for (part, ((grid, mesh), matrix)) in PartId::enumerate(self.model.grids().iter().zip(self.meshes).zip(pose)) {
            let faults = self.findings.iter().filter(|_| shot.shows(Overlay::Lints)).flat_map(Finding::cells);
            let flagged = faults
                .filter(|(owner, _)| *owner == part || *owner == rig.owner(part))
                .map(|(_, cells)| cells)
                .collect();
            let tint = shot
                .shows(Overlay::Parts)
                .then(|| part_color(rig.owner(part).index()))
                .or((shot.style == Style::Clay).then_some(CLAY));
            let own_palette = *dimmed.entry(glows[part].to_bits()).or_insert_with(|| {
                scene.palettes.push(Cow::Owned(palette.glowing(glows[part])));
                scene.palettes.len() - 1
            });
            let standing = if rig.is_piece(part, PieceKind::Particle) {
                Standing::Passing
            } else if shot.focus.is_none_or(|focus| self.shows_for(part, focus)) {
                Standing::Framed
            } else {
                Standing::Shown
            };
            let chunks = shot.shows(Overlay::Game).then(|| self.chunks()[part].as_ref()).flatten();
            let (grid, fineness) = grid.shown();
            let placed = |(matrix, bounds)| Placed {
                standing,
                fineness,
                bounds,
                mesh,
                grid,
                matrix,
                palette: own_palette,
                is_piece: rig.owner(part) != part,
                tint,
                flagged,
                chunks,
            };
            scene.parts.extend(matrix.map(|matrix| matrix * fineness.to_model()).zip(self.bounds[part]).map(placed));
        }
        scene
    }

    /// Whether a part is the focus, or is carried by a focus that has no voxels.
    fn shows_for(&self, part: PartId, focus: PartId) -> bool {
        let mut lineage = self.model.rig().lineage(part);
        self.model.rig().owner(part) == focus
            || part == focus
            || self.bounds.get(focus.index()) == Some(&None) && lineage.any(|above| above == focus)
    }

    pub(crate) fn anchor(&self, anchor: Anchor) -> DVec3 {
        let rig = self.model.rig();
        let root = rig.parts.iter().position(|part| part.parent.is_none()).unwrap_or(0);
        let grids = self.model.grids();
        let middle = grids.get(root).into_iter().chain(grids).find_map(Grid::bounds);
        // A pivot at the origin has usually just not been set.
        let pivot = rig.parts.get(root).map(|part| part.pivot).filter(|pivot| *pivot != DVec3::ZERO);
        match (anchor, pivot.or(middle.map(|bounds| bounds.middle()))) {
            (Anchor::Pivot, Some(pivot)) => rig.rest_pose()[root].transform_point3(pivot).with_y(0.0),
            _ => rig.origin.unwrap_or_default(),
        }
    }

    fn chunks(&self) -> &[Option<Grid>] {
        let numbered = |part: &vxs_ir::Part| {
            Grid::united(part.fracture.as_ref()?.chunks.iter().map(|chunk| &chunk.grid), |index, _| {
                MaterialId(index as u32)
            })
            .ok()
        };
        self.chunks.get_or_init(|| self.model.rig().parts.iter().map(numbered).collect())
    }
}

impl Scene<'_> {
    pub(crate) fn has(&self, is_it: impl Fn(&Material) -> bool) -> bool {
        self.palettes.iter().any(|palette| palette.iter().any(|(_, material)| is_it(material)))
    }

    /// Each quad that gives off light.
    pub(crate) fn panels(&self) -> Vec<Panel> {
        let mut panels = Vec::new();
        for part in self.parts.iter().filter(|_| self.has(|material| material.finish.glow > 0)) {
            for quad in part.mesh.quads() {
                let material = &self.palettes[part.palette][quad.material];
                if material.finish.glow > 0 && material.color.0 != [0; 3] {
                    let corner = |at: [i16; 3]| part.matrix.transform_point3(DVec3::from(at.map(f64::from))).as_vec3();
                    let [corner, second, _, last] = quad.corners().map(corner);
                    let normal = quad.face.normal_under(&part.matrix.matrix3).as_vec3();
                    let light = material.emission().into();
                    panels.push(Panel { corner, sides: [second - corner, last - corner], normal, light });
                }
            }
        }
        panels
    }

    /// The corners of the boxes of the parts that have at least some standing.
    pub(crate) fn corners(&self, least: Standing) -> impl Iterator<Item = DVec3> {
        let parts = self.parts.iter().filter(move |part| part.standing >= least);
        parts.flat_map(|part| part.bounds.corners().map(|corner| part.matrix.transform_point3(corner)))
    }
}

impl Placed<'_> {
    pub(crate) fn is_marked(&self) -> bool {
        self.tint.is_some() || self.chunks.is_some() || !self.flagged.is_empty()
    }

    /// The colour that an overlay or the style gives a cell in place of its own.
    #[inline]
    pub(crate) fn mark_at(&self, cell: impl Fn() -> Cell) -> Option<Color> {
        let cell = || cell().map(|place| place.div_euclid(self.fineness.count()));
        let is_flagged = self.flagged.iter().any(|cells| cells.get(cell()).is_some());
        let chunk = || self.chunks?.get(cell()).map(|chunk| part_color(chunk.0 as usize));
        is_flagged.then_some(FAULT).or(self.tint).or_else(chunk)
    }
}

/// The normal that a picture shades a quad by. A smooth slope keeps a trace of its faces, so that it still reads as voxels.
pub(crate) fn shading_normal(quad: &Quad, matrix: &DAffine3) -> DVec3 {
    const TRACE: f64 = 0.16;
    (quad.lean.normal_under(quad.face, &matrix.matrix3) + TRACE * quad.face.normal_under(&matrix.matrix3)).normalize()
}

/// How far the steps of a smooth slope may rise above a quad, in the world.
pub(crate) fn step_height(quad: &Quad, matrix: &DAffine3) -> f64 {
    let normal = quad.lean.normal_under(quad.face, &glam::DMat3::IDENTITY);
    if quad.lean == Lean::default() { 0.0 } else { (matrix.matrix3 * normal).length() * normal.abs().element_sum() }
}

impl Ground {
    /// A floor of squares whose side is a power of two, and whose lines pass through the origin. It is wide enough for
    /// whatever a clip does.
    fn under(model: &Model) -> Option<Self> {
        let placed = model.grids().iter().zip(model.rig().rest_pose());
        let corners: Vec<_> = placed
            .filter_map(|(grid, matrix)| Some(grid.bounds()?.corners().map(|corner| matrix.transform_point3(corner))))
            .flatten()
            .collect();
        let low = corners.iter().copied().reduce(DVec3::min)?;
        let high = corners.iter().copied().reduce(DVec3::max)?;
        let reach = (high - low).max_element();
        let square = (reach as u64 / 12).next_power_of_two() as f64;
        let [first, last] = [((low - 2.0 * reach) / square).floor(), ((high + 2.0 * reach) / square).ceil()];
        let squares = (last - first).as_i64vec3().to_array();

        let mut builder = Builder::default();
        let part = builder.root_part(&Origin::default()).ok()?;
        for [x, _, z] in Bounds::new([0; 3], [squares[0], 1, squares[2]]).cells() {
            let material = builder.material(Color(if (x + z) % 2 == 0 { [214, 217, 222] } else { [196, 200, 207] }));
            let action = Action::Fill(LatticeShape::Box(Bounds::new([x, 0, z], [1; 3])), material);
            builder
                .sculpt(part, Operation { action, transform: Default::default(), origin: Origin::default() })
                .ok()?;
        }
        let model = builder.finish().0.compile().ok()?;
        let mesh = Mesh::of_grid(&model.grids()[0], model.palette()).ok()?;
        let matrix = DAffine3::from_translation((first * square).with_y(-1.0))
            * DAffine3::from_scale(DVec3::new(square, 1.0, square));
        Some(Self { model, mesh, matrix })
    }
}

/// A colour for each part that differs well from those of the parts near it in the list, and from a fault's.
pub(crate) fn part_color(part: usize) -> Color {
    const HUES: [[u8; 3]; 10] = [
        [74, 134, 217],
        [240, 143, 46],
        [88, 178, 84],
        [222, 78, 70],
        [146, 112, 204],
        [237, 208, 70],
        [62, 190, 190],
        [156, 107, 74],
        [176, 214, 92],
        [150, 158, 170],
    ];
    let towards = [128, 255, 0][part / HUES.len() % 3];
    Color(
        HUES[part % HUES.len()]
            .map(|byte| if towards == 128 { byte } else { ((11 * u32::from(byte) + 9 * towards) / 20) as u8 }),
    )
}
