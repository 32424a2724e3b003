//! How alike colours look, and making do with fewer of them.
//!
//! Distances are in Oklab (Ottosson, 2020). Colours are reduced by splitting boxes, as in Heckbert's median cut (1982), but at the mean.

use glam::Vec3;

use super::color::Color;

impl Color {
    /// Its place in Oklab, where equal distances look about equally different.
    #[doc(hidden)]
    pub fn perceived(self) -> Vec3 {
        let light = Vec3::from(self.linear());
        let cones = [
            Vec3::new(0.412_221_46, 0.536_332_55, 0.051_445_995),
            Vec3::new(0.211_903_5, 0.680_699_5, 0.107_396_96),
            Vec3::new(0.088_302_46, 0.281_718_85, 0.629_978_7),
        ];
        let cones = Vec3::from(cones.map(|row| libm::cbrtf(row.dot(light))));
        let axes = [
            Vec3::new(0.210_454_26, 0.793_617_8, -0.004_072_047),
            Vec3::new(1.977_998_5, -2.428_592_2, 0.450_593_7),
            Vec3::new(0.025_904_037, 0.782_771_77, -0.808_675_77),
        ];
        axes.map(|row| row.dot(cones)).into()
    }
}

pub struct Swatches(Vec<(Vec3, Color)>);

impl Swatches {
    pub fn new(colors: impl IntoIterator<Item = Color>) -> Self {
        Self(colors.into_iter().map(|color| (color.perceived(), color)).collect())
    }

    pub fn colors(&self) -> impl Iterator<Item = Color> {
        self.0.iter().map(|swatch| swatch.1)
    }

    /// The one that looks most like a colour. A tie goes to the earlier.
    pub fn nearest(&self, color: Color) -> Color {
        self.0.get(self.index_near(color.perceived())).map_or(color, |swatch| swatch.1)
    }

    pub(crate) fn index_near(&self, place: Vec3) -> usize {
        let distances = self.0.iter().map(|swatch| swatch.0.distance_squared(place));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }

    /// The index of the nearest to a colour, that of one on its other side, and the share of the second that mixes to it.
    pub fn mixing_to(&self, color: Color) -> (usize, usize, f32) {
        let place = color.perceived();
        let first = self.index_near(place);
        let miss = place - self.0[first].0;
        let second =
            [1.0, 3.0, 8.0].into_iter().map(|further| self.index_near(place + miss * further)).find(|&at| at != first);
        second.map_or((first, first, 0.0), |second| {
            let way = self.0[second].0 - self.0[first].0;
            (first, second, miss.dot(way) / way.length_squared())
        })
    }

    /// At most `most` of some colours, which stand best for them all. Each comes with how many voxels have it.
    pub fn standing_for(uses: impl IntoIterator<Item = (Color, u64)>, most: usize) -> Self {
        // The square root keeps a small detail, such as an eye, from being outvoted by a large gradient.
        let shade =
            |(color, count): (Color, u64)| Shade { place: color.perceived(), color, weight: (count as f32).sqrt() };
        let mut shades: Vec<_> = uses.into_iter().map(shade).collect();
        shades.sort_unstable_by_key(|shade| shade.color);
        let mut groups = Vec::from_iter((!shades.is_empty()).then(|| Group::of(shades)));
        while groups.len() < most {
            let splittable = (0..groups.len()).filter(|&index| groups[index].shades.len() > 1);
            let Some(worst) = splittable.max_by(|&a, &b| groups[a].error().total_cmp(&groups[b].error())) else {
                break;
            };
            let halves = groups.swap_remove(worst).halves();
            groups.extend(halves);
        }
        Self(groups.iter().filter_map(Group::typical).collect())
    }
}

struct Shade {
    place: Vec3,
    color: Color,
    weight: f32,
}

struct Group {
    shades: Vec<Shade>,
    mean: Vec3,
    /// The weighted sum of squares along each axis.
    spread: Vec3,
}

impl Group {
    fn of(shades: Vec<Shade>) -> Self {
        let sum =
            |term: &dyn Fn(Vec3) -> Vec3| shades.iter().map(|shade| term(shade.place) * shade.weight).sum::<Vec3>();
        let mean = sum(&|place| place) / sum(&|_| Vec3::ONE);
        Self { spread: sum(&|place| (place - mean) * (place - mean)), mean, shades }
    }

    fn error(&self) -> f32 {
        self.spread.element_sum()
    }

    /// Cuts it at its mean, across its widest axis. Neither half is empty.
    fn halves(mut self) -> [Self; 2] {
        let axis = self.spread.max_position();
        self.shades.sort_by(|a, b| a.place[axis].total_cmp(&b.place[axis]));
        let middle = self.shades.partition_point(|shade| shade.place[axis] < self.mean[axis]);
        let upper = self.shades.split_off(middle.clamp(1, self.shades.len() - 1));
        [self.shades, upper].map(Self::of)
    }

    /// A real colour near the mean. It leans to a common one, so that a flat colour stays exact.
    fn typical(&self) -> Option<(Vec3, Color)> {
        let cost = |shade: &Shade| (shade.place.distance(self.mean) + 0.02) / shade.weight.sqrt();
        self.shades.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|shade| (shade.place, shade.color))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_primaries_are_where_oklab_s_definition_puts_them() {
        for (color, place) in
            [([255; 3], [1.0, 0.0, 0.0]), ([255, 0, 0], [0.628, 0.225, 0.126]), ([0, 0, 255], [0.452, -0.032, -0.312])]
        {
            assert!(Color(color).perceived().abs_diff_eq(place.into(), 1e-3), "{color:?}");
        }
    }

    #[test]
    fn a_small_detail_outlives_a_large_gradient() {
        let greys = (60..200).map(|grey| (Color([grey; 3]), 500));
        let swatches = Swatches::standing_for(greys.chain([(Color([220, 20, 20]), 4)]), 16);
        assert_eq!(swatches.0.len(), 16);
        assert_eq!(swatches.nearest(Color([220, 20, 20])), Color([220, 20, 20]));
    }
}
