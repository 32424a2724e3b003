//! The one texture: a swatch for each flat colour, and a padded patch for each panel that is not flat.
//!
//! Patches are laid out by shelf packing.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use vxs_ir::{Color, Diagnostic, GridReader, Material, MaterialId, Palette, limits};

use super::panel::blend;
use crate::Quad;

/// The most texels along a side of the texture. Current engines all accept this size.
const MOST_SIDE: usize = 8192;
/// The side of a swatch. Engines compress textures in blocks of this size, which keeps each colour exact.
const SWATCH: usize = 4;

/// A material, and how much light reaches it, from 0 to 255.
type Texel = (MaterialId, u8);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Patch {
    width: usize,
    texels: Vec<Texel>,
}

/// Collects patches, each once.
#[derive(Default)]
pub(super) struct Patches {
    distinct: IndexSet<Patch, FxBuildHasher>,
    texel_count: usize,
}

pub(super) struct Texture {
    patches: Vec<Patch>,
    /// For each patch, where its padding starts.
    places: Vec<[usize; 2]>,
    size: [usize; 2],
}

impl Patches {
    pub(super) fn flat(&mut self, material: MaterialId) -> usize {
        self.distinct.insert_full(Patch { width: 1, texels: vec![(material, u8::MAX)] }).0
    }

    /// The patch that shows a quad's cells; with `detail` above 0, their occlusion too, at that many texels a cell.
    pub(super) fn painted(&mut self, quad: Quad, reader: &mut GridReader, detail: usize) -> Result<usize, Diagnostic> {
        let look = |face: Quad| {
            let cell = face.min.map(i64::from);
            let shade = if detail > 0 { quad.face.openness(reader, cell) } else { super::panel::UNSHADED };
            (reader.get(cell).unwrap_or(quad.material), shade)
        };
        let [across, up] = quad.extent();
        let faces = quad.faces().map(look).collect::<Vec<_>>();
        let is_even = faces.iter().all(|(_, shade)| *shade == [shade[0]; 4]);
        let detail = if is_even { 1 } else { detail };
        let texel = |x: usize, y: usize| {
            let (material, shade) = faces[y / detail * across + x / detail];
            (
                material,
                (255.0 * blend(shade, [x, y].map(|at| ((at % detail) as f32 + 0.5) / detail as f32))).round() as u8,
            )
        };
        // If all the rows or all the columns are alike, only one is stored.
        let width = across * detail;
        let height = up * detail;
        let width = if (0..height).all(|y| (1..width).all(|x| texel(x, y) == texel(0, y))) { 1 } else { width };
        let height = if (1..height).all(|y| (0..width).all(|x| texel(x, y) == texel(x, 0))) { 1 } else { height };
        let texels = (0..width * height).map(|index| texel(index % width, index / width)).collect();
        let (index, is_new) = self.distinct.insert_full(Patch { width, texels });
        self.texel_count += usize::from(is_new) * width * height;
        if self.texel_count > MOST_SIDE * MOST_SIDE { Err(too_large()) } else { Ok(index) }
    }

    /// Lays the patches out in rows, the tallest first, in a texture whose sides are powers of two.
    pub(super) fn pack(self) -> Result<Texture, Diagnostic> {
        let patches: Vec<_> = self.distinct.into_iter().collect();
        let sizes: Vec<_> = patches.iter().map(Patch::padded_size).collect();
        let mut order: Vec<_> = (0..patches.len()).collect();
        order.sort_by_key(|&index| (!patches[index].is_flat(), std::cmp::Reverse(sizes[index][1])));
        let square = sizes.iter().map(|[width, height]| width * height).sum::<usize>().isqrt();
        let width = sizes.iter().map(|size| size[0]).fold(square.max(SWATCH), usize::max).next_power_of_two();
        let mut places = vec![[0; 2]; patches.len()];
        let [mut x, mut y] = [0; 2];
        let mut bottom = SWATCH;
        for index in order {
            if x + sizes[index][0] > width {
                (x, y) = (0, bottom);
            }
            places[index] = [x, y];
            (x, bottom) = (x + sizes[index][0], bottom.max(y + sizes[index][1]));
        }
        let size = [width, bottom.next_power_of_two()];
        if size.iter().any(|&side| side > MOST_SIDE) { Err(too_large()) } else { Ok(Texture { patches, places, size }) }
    }
}

impl Patch {
    fn is_flat(&self) -> bool {
        self.texels.len() == 1
    }

    fn size(&self) -> [usize; 2] {
        [self.width, self.texels.len() / self.width]
    }

    fn padded_size(&self) -> [usize; 2] {
        if self.is_flat() { [SWATCH; 2] } else { self.size().map(|side| side + 2) }
    }
}

impl Texture {
    /// The coordinates of a point of a patch. Along a side of one texel they stay at its centre.
    pub(super) fn coordinates(&self, patch: usize, share: [f32; 2]) -> [f32; 2] {
        let place = self.places[patch];
        let size = self.patches[patch].size();
        [0, 1].map(|i| {
            (place[i] as f32 + 1.0 + if size[i] == 1 { 0.5 } else { share[i] * size[i] as f32 }) / self.size[i] as f32
        })
    }

    /// The coordinates of every point of a patch, if it is of one colour.
    #[inline]
    pub(super) fn swatch(&self, patch: usize) -> Option<[f32; 2]> {
        self.patches[patch]
            .is_flat()
            .then(|| [0, 1].map(|i| (self.places[patch][i] as f32 + 1.5) / self.size[i] as f32))
    }

    /// The PNG of the materials' colours, with any occlusion.
    pub(super) fn colors(&self, palette: &Palette) -> Vec<u8> {
        self.png(palette, |material, light| Color::from_linear(material.color.linear().map(|part| part * light)))
    }

    /// A PNG of whatever `paint` gives for each material and its share of light.
    pub(super) fn png(&self, palette: &Palette, paint: impl Fn(&Material, f32) -> Color) -> Vec<u8> {
        let mut pixels = vec![[0; 3]; self.size[0] * self.size[1]];
        let mut known = rustc_hash::FxHashMap::default();
        for (patch, [left, top]) in self.patches.iter().zip(&self.places) {
            let [width, height] = patch.size();
            let [outer_width, outer_height] = patch.padded_size();
            for (x, y) in (0..outer_height).flat_map(|y| (0..outer_width).map(move |x| (x, y))) {
                let texel = patch.texels[(y.clamp(1, height) - 1) * width + x.clamp(1, width) - 1];
                pixels[(top + y) * self.size[0] + left + x] =
                    known.entry(texel).or_insert_with(|| paint(&palette[texel.0], f32::from(texel.1) / 255.0)).0;
            }
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened()));
        debug_assert!(written.is_ok(), "the sizes agree, and a vector takes any bytes");
        bytes
    }
}

fn too_large() -> Diagnostic {
    limits::exceeded("the texture is too large", format!("{} texels on a side", limits::grouped(MOST_SIDE as u64)))
        .with_hint("use the greedy mesh, or vertex colours")
}
