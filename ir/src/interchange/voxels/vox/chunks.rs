//! The chunks of a `.vox` file, as they stand.

use rustc_hash::FxHashMap;

use super::EDGE;
use crate::base::Diagnostic;
use crate::geometry::Cell;
use crate::interchange::voxels::bytes::Reader;
use crate::voxel::{Color, Finish, Material};

pub(super) const FORMAT: &str = "MagicaVoxel .vox";

pub(super) struct File<'a> {
    pub(super) version: u32,
    pub(super) shapes: Vec<Shape<'a>>,
    /// The nodes by id, each with its offset in the file.
    pub(super) nodes: FxHashMap<i32, (usize, Node<'a>)>,
    pub(super) hidden_layers: Vec<i32>,
    pub(super) materials: [Material; 256],
    /// The last index that is not blank.
    pub(super) color_count: usize,
    /// Colour indices, each with what its material loses.
    pub(super) losses: Vec<(usize, &'static str)>,
    /// Whether Teardown's tools have compressed some of its models.
    pub(super) is_compressed: bool,
}

pub(super) struct Shape<'a> {
    pub(super) size: Cell,
    /// Each is x, y, z and an index.
    pub(super) voxels: &'a [[u8; 4]],
}

pub(super) enum Node<'a> {
    Transform {
        attributes: Attributes<'a>,
        child: i32,
        layer: i32,
        frames: Vec<Attributes<'a>>,
    },
    Group(Vec<i32>),
    /// Indices of shapes, each with the frame that it shows from.
    Shapes {
        shapes: Vec<(u32, usize)>,
        loops: bool,
    },
}

#[derive(Default)]
pub(super) struct Attributes<'a>(Vec<[&'a [u8]; 2]>);

impl<'a> File<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let mut reader = Reader::new(FORMAT, bytes);
        reader.mark(b"VOX ")?;
        let version = reader.u32("a version")?;
        reader.mark(b"MAIN")?;
        let [own, children] = [reader.u32("a length")?, reader.u32("a length")?];
        reader.take(own, "the main chunk")?;
        let mut reader = reader.section(children, "chunks")?;
        let materials = std::array::from_fn(|index| default_color(index).into());
        let mut file = Self {
            version,
            shapes: Vec::new(),
            nodes: FxHashMap::default(),
            hidden_layers: Vec::new(),
            materials,
            color_count: 255,
            losses: Vec::new(),
            is_compressed: false,
        };
        let mut size = None;
        while reader.left() > 0 {
            let tag = reader.array::<4>("a chunk's name")?;
            let own = reader.u32("a length")?;
            let children = reader.u32("a length")?;
            let mut chunk = reader.section(own, &format!("a {} chunk", tag.escape_ascii()))?;
            reader.take(children, "a chunk's children")?;
            match &tag {
                b"SIZE" => size = Some(chunk.extents()?),
                b"XYZI" => file
                    .shapes
                    .push(shape(size.ok_or_else(|| chunk.fault(12, "a SIZE chunk before the voxels"))?, &mut chunk)?),
                b"RGBA" => {
                    let (colors, _) = chunk.take(4 * 255, "a palette")?.as_chunks::<4>();
                    file.color_count = colors.iter().rposition(|color| *color != [0; 4]).map_or(0, |last| last + 1);
                    file.materials[1..]
                        .iter_mut()
                        .zip(colors)
                        .for_each(|(material, &[red, green, blue, _])| material.color = Color([red, green, blue]));
                }
                b"MATL" | b"MATT" => {
                    let index = chunk.u32("a material's index")? as usize;
                    let (finish, loss) = if &tag == b"MATL" {
                        Attributes::read(&mut chunk)?.finish()
                    } else {
                        (old_finish(&mut chunk)?, None)
                    };
                    file.losses.extend(loss.map(|loss| (index, loss)));
                    file.materials.get_mut(index).into_iter().for_each(|material| material.finish = finish);
                }
                b"TDCZ" => file.is_compressed = true,
                b"LAYR" => {
                    let id = chunk.i32("a layer's id")?;
                    file.hidden_layers.extend(Attributes::read(&mut chunk)?.is_hidden().then_some(id));
                }
                b"nTRN" | b"nGRP" | b"nSHP" => {
                    let at = chunk.at;
                    let id = chunk.i32("a node's id")?;
                    file.nodes.insert(id, (at, node(&tag, &mut chunk)?));
                }
                _ => {}
            }
        }
        file.hidden_layers.sort_unstable();
        Ok(file)
    }
}

fn shape<'a>(size: Cell, chunk: &mut Reader<'a>) -> Result<Shape<'a>, Diagnostic> {
    let count = chunk.u32("a count of voxels")?;
    let (voxels, _) = chunk.take(4 * u64::from(count), "voxels")?.as_chunks::<4>();
    match voxels.iter().position(|voxel| (0..3).any(|i| i64::from(voxel[i]) >= size[i].min(EDGE))) {
        Some(index) => {
            Err(chunk.fault(4 * (voxels.len() - index), format!("a voxel within {}×{}×{}", size[0], size[1], size[2])))
        }
        None => Ok(Shape { size, voxels }),
    }
}

fn node<'a>(tag: &[u8; 4], chunk: &mut Reader<'a>) -> Result<Node<'a>, Diagnostic> {
    let attributes = Attributes::read(chunk)?;
    if tag == b"nTRN" {
        let [child, _, layer] = [chunk.i32("a child's id")?, chunk.i32("a reserved id")?, chunk.i32("a layer's id")?];
        let frames =
            (0..chunk.count(crate::base::limits::FRAMES, "a count of frames")?).map(|_| Attributes::read(chunk));
        return Ok(Node::Transform { attributes, child, layer, frames: frames.collect::<Result<_, _>>()? });
    }
    let members = 0..chunk.count(chunk.left() / 4, "a count of members")?;
    if tag == b"nGRP" {
        return members.map(|_| chunk.i32("a child's id")).collect::<Result<_, _>>().map(Node::Group);
    }
    let member = |place: usize| {
        let shape = chunk.u32("a model's index")? as usize;
        Ok((Attributes::read(chunk)?.number("_f").unwrap_or(place as u32), shape))
    };
    members.map(member).collect::<Result<_, _>>().map(|shapes| Node::Shapes { shapes, loops: attributes.loops() })
}

fn percent(share: f64) -> u8 {
    (100.0 * share).round().clamp(0.0, 100.0) as u8
}

fn old_finish(chunk: &mut Reader) -> Result<Finish, Diagnostic> {
    let kind = chunk.u32("a kind of material")?;
    let weight = f32::from_le_bytes(chunk.array("a weight")?);
    let plain = Finish::default();
    let share = percent(weight.into());
    Ok(match kind {
        1 => Finish { metal: share, roughness: 35, ..plain },
        2 => Finish { opacity: 100 - share.min(90), roughness: 10, ..plain },
        3 => Finish { glow: share, ..plain },
        _ => plain,
    })
}

impl<'a> Attributes<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Diagnostic> {
        let count = reader.count(256, "a count of attributes")?;
        let mut string = || reader.u32("a length").and_then(|length| reader.take(length, "a string"));
        (0..count).map(|_| Ok([string()?, string()?])).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn text(&self, key: &str) -> Option<std::borrow::Cow<'a, str>> {
        self.0.iter().find(|[known, _]| *known == key.as_bytes()).map(|[_, value]| String::from_utf8_lossy(value))
    }

    pub(super) fn number<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.text(key)?.trim().parse().ok()
    }

    pub(super) fn numbers<T: std::str::FromStr>(&self, key: &str) -> Option<Vec<T>> {
        self.text(key)?.split_whitespace().map(|word| word.parse().ok()).collect()
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.number("_hidden") == Some(1)
    }

    pub(super) fn loops(&self) -> bool {
        self.number("_loop") == Some(1)
    }

    /// The finish, and what it loses. Every material has most of the keys, and its type says which of them count.
    fn finish(&self) -> (Finish, Option<&'static str>) {
        let share = |keys: &[&str]| keys.iter().find_map(|key| self.number(key)).map(percent);
        let mut finish = Finish::default();
        let kind = self.text("_type").unwrap_or_default();
        let is = |wanted: &str| kind == wanted || kind == "_blend";
        if is("_metal") {
            finish.metal = share(&["_metal", "_weight"][..2 - usize::from(kind == "_blend")]).unwrap_or(0);
        }
        if is("_glass") || kind == "_media" {
            finish.opacity =
                100 - share(&["_trans", "_alpha", "_weight"][..3 - usize::from(kind == "_blend")]).unwrap_or(0);
        }
        if is("_emit") {
            finish.glow = share(&["_emit", "_weight"][..2 - usize::from(kind == "_blend")]).unwrap_or(0);
        }
        if is("_metal") || is("_glass") {
            finish.roughness = share(&["_rough"]).unwrap_or(10);
        }
        let power = self.number::<f64>("_flux").filter(|&power| power > 0.0 && finish.glow > 0);
        if let Some(power) = power {
            // Glow stops at 100%, so each step of power takes it the same share of the way that is left.
            finish.glow = percent(1.0 - libm::pow(1.0 - f64::from(finish.glow) / 100.0, 1.0 + power));
        }
        if kind == "_media" {
            let density = self.number::<f64>("_d").unwrap_or(0.05);
            finish.opacity = finish.opacity.min(percent(1.0 - libm::exp(-10.0 * density))).clamp(10, 90);
            return (finish, Some("a cloud becomes matt glass, and scatters no light"));
        }
        (
            finish,
            power.filter(|_| finish.glow == 100).map(|_| "a glow stops at 100%, so a more powerful one is no brighter"),
        )
    }
}

/// MagicaVoxel's palette, for a file that has none. Entry 0 is empty space.
fn default_color(index: usize) -> Color {
    const RAMP: [u8; 10] = [0xee, 0xdd, 0xbb, 0xaa, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11];
    Color(match index.checked_sub(1) {
        None => [0; 3],
        // The 216 web-safe colours from white down, without black.
        Some(nth @ ..215) => [nth / 36, nth / 6 % 6, nth % 6].map(|step| 0xff - 0x33 * step as u8),
        // Then ten shades each of red, green, blue and grey.
        Some(nth) => {
            let ramp = (nth - 215) / 10;
            let shade = RAMP[(nth - 215) % 10];
            [0, 1, 2].map(|channel| if ramp == channel || ramp == 3 { shade } else { 0 })
        }
    })
}
