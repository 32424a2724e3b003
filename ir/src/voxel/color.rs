//! Colours, and the palette of materials that cells point into.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::base::{Code, Diagnostic};

/// An opaque sRGB colour: red, green, blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Color(pub [u8; 3]);

/// What lies behind the model in pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Background {
    /// Nothing.
    #[default]
    Transparent,
    /// One colour.
    Color(Color),
}

/// What a cell is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Material {
    /// Its colour in daylight.
    pub color: Color,
    /// How it takes and gives light.
    pub finish: Finish,
    /// Whether it is shaded by the overall form, and not by each face.
    pub is_smooth: bool,
    /// Tells the tones of one pattern from the same colours in another, and a `.vox` file's repeated entries from each
    /// other. It is 0 for anything else.
    pub(crate) family: u64,
}

/// Everything about a material but its colour. Shares are in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Finish {
    /// Below 100, what is behind shows through.
    pub opacity: u8,
    pub metal: u8,
    /// 0 is a mirror, and 100 is matt.
    pub roughness: u8,
    /// How much of its own colour it gives off.
    pub glow: u8,
    /// The light that it gives off at night.
    pub night: Option<Color>,
}

/// An index into a [`Palette`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MaterialId(pub u32);

/// The materials of a model, in the order of their first use.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    pub(crate) descent: super::descent::Descent,
    materials: Vec<Material>,
    by_color: FxHashMap<Color, Vec<MaterialId>>,
    ids: FxHashMap<Material, MaterialId>,
}

impl Color {
    /// The light that each channel stands for, from 0 to 1.
    pub fn linear(self) -> [f32; 3] {
        self.0.map(|byte| {
            let encoded = f64::from(byte) / 255.0;
            (if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }) as f32
        })
    }

    /// The colour that is a share of the way to another, byte by byte as paint programs mix.
    #[doc(hidden)]
    pub fn mix(self, other: Self, share: f64) -> Self {
        Self(
            [0, 1, 2]
                .map(|i| (f64::from(self.0[i]) * (1.0 - share) + f64::from(other.0[i]) * share + 1e-9).round() as u8),
        )
    }

    #[doc(hidden)]
    pub fn from_linear(light: [f32; 3]) -> Self {
        Self(light.map(|light| {
            let light = f64::from(light);
            let encoded =
                if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 };
            (255.0 * encoded).round() as u8
        }))
    }
}

impl FromStr for Color {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if let Some(Ok(value)) = digits.filter(|digits| digits.len() == 6).map(|hex| u32::from_str_radix(hex, 16)) {
            let [_, red, green, blue] = value.to_be_bytes();
            return Ok(Self([red, green, blue]));
        }
        let hint = match digits {
            Some(hex) if hex.len() == 8 => format!("cells are opaque, so leave out the alpha part: `#{}`", &hex[..6]),
            Some(hex) if hex.len() == 3 => {
                format!("write all six digits: `#{}`", hex.chars().flat_map(|c| [c, c]).collect::<String>())
            }
            _ => "a colour is `#` and six hex digits, such as `#3a4a5a`".into(),
        };
        Err(Code::BadColor.error(format!("`{}` is not a colour", text.escape_debug())).with_hint(hint))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl FromStr for Background {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        if text.eq_ignore_ascii_case("transparent") { Ok(Self::Transparent) } else { text.parse().map(Self::Color) }
    }
}

impl fmt::Display for Background {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transparent => f.write_str("transparent"),
            Self::Color(color) => color.fmt(f),
        }
    }
}

impl Material {
    /// Whether faces behind this material can be seen.
    pub fn is_see_through(&self) -> bool {
        self.finish.opacity < 100
    }

    /// The material without its colour, which textures and vertices carry. A glowing material keeps its colour.
    #[doc(hidden)]
    pub fn look(&self) -> Self {
        Self {
            color: if self.finish.glow > 0 { self.color } else { Color([u8::MAX; 3]) },
            finish: self.finish,
            is_smooth: false,
            family: 0,
        }
    }

    /// As it is at night: glowing in its night colour, if it has one.
    pub fn at_night(&self) -> Self {
        let lit =
            |color| Self { color, finish: Finish { glow: 100, opacity: 100, night: None, ..self.finish }, ..*self };
        self.finish.night.map_or(*self, lit)
    }

    /// The linear light that it gives off.
    pub fn emission(&self) -> [f32; 3] {
        self.color.linear().map(|part| part * f32::from(self.finish.glow) / 100.0)
    }
}

/// Opaque, matt and unlit.
impl Default for Finish {
    fn default() -> Self {
        Self { opacity: 100, metal: 0, roughness: 100, glow: 0, night: None }
    }
}

impl From<Color> for Material {
    fn from(color: Color) -> Self {
        Self { color, finish: Finish::default(), is_smooth: false, family: 0 }
    }
}

impl Palette {
    /// The index of a material, which is added if it is new.
    pub(crate) fn intern(&mut self, material: impl Into<Material>) -> MaterialId {
        *self.ids.entry(material.into()).or_insert_with_key(|material| {
            let id = MaterialId(self.materials.len() as u32);
            self.materials.push(*material);
            self.by_color.entry(material.color).or_default().push(id);
            id
        })
    }

    #[doc(hidden)]
    pub fn with_color(&self, color: Color) -> &[MaterialId] {
        self.by_color.get(&color).map_or(&[], Vec::as_slice)
    }

    /// The palette as it looks at night, with the same indices.
    pub fn at_night(&self) -> Self {
        Self { materials: self.materials.iter().map(Material::at_night).collect(), ..Self::default() }
    }

    /// The palette with every glow multiplied by a factor, and the same indices.
    #[doc(hidden)]
    pub fn glowing(&self, factor: f64) -> Self {
        let scaled = |material: &Material| {
            let glow = (f64::from(material.finish.glow) * factor).round() as u8;
            Material { finish: Finish { glow, ..material.finish }, ..*material }
        };
        Self { materials: self.materials.iter().map(scaled).collect(), ..Self::default() }
    }

    /// Every material with its index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().enumerate().map(|(index, material)| (MaterialId(index as u32), material))
    }
}

impl std::ops::Index<MaterialId> for Palette {
    type Output = Material;

    fn index(&self, id: MaterialId) -> &Material {
        &self.materials[id.0 as usize]
    }
}
