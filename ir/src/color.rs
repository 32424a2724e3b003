//! Colours, and the palette of materials that cells point into.

use std::fmt;
use std::str::FromStr;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Diagnostic;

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
    /// 255 for a solid; less lets what is behind show through.
    pub opacity: u8,
}

/// An index into a [`Palette`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MaterialId(pub u32);

/// The materials of a model, in the order of their first use.
#[derive(Clone, Debug, Default)]
pub struct Palette(IndexSet<Material, FxBuildHasher>);

impl Color {
    /// The light that each channel stands for, from 0 to 1.
    pub fn linear(self) -> [f32; 3] {
        self.0.map(|byte| {
            let encoded = f64::from(byte) / 255.0;
            (if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }) as f32
        })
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
        Err(Diagnostic::error("bad-color", format!("`{}` is not a colour", text.escape_debug())).with_hint(hint))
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
        self.opacity < u8::MAX
    }
}

impl From<Color> for Material {
    fn from(color: Color) -> Self {
        Self { color, opacity: u8::MAX }
    }
}

impl Palette {
    /// The index of a material, which is added if it is new.
    pub fn intern(&mut self, material: impl Into<Material>) -> MaterialId {
        MaterialId(self.0.insert_full(material.into()).0 as u32)
    }

    /// Every material with its index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.0.iter().enumerate().map(|(index, material)| (MaterialId(index as u32), material))
    }
}

impl std::ops::Index<MaterialId> for Palette {
    type Output = Material;

    fn index(&self, id: MaterialId) -> &Material {
        &self.0[id.0 as usize]
    }
}
