//! Adobe's palettes, which are big-endian: `.ase`, `.aco` and `.act`.

use glam::{Mat3, Vec3};

use crate::base::Diagnostic;
use crate::interchange::voxels::bytes::Reader;
use crate::voxel::Color;

/// Blocks that each hold a colour, or start or end a group.
pub(super) fn swatch_exchange(bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    const COLOR: u16 = 1;
    let mut reader = Reader::new("Adobe .ase", bytes);
    let mut colors = Vec::new();
    reader.take(8, "a mark and a version")?;
    for _ in 0..u32::from_be_bytes(reader.array("a count of blocks")?) {
        let kind = word(&mut reader)?;
        let length = u32::from_be_bytes(reader.array("a length")?);
        let mut block = reader.section(length, "a block")?;
        if kind != COLOR {
            continue;
        }
        let letters = word(&mut block)?;
        block.take(2 * usize::from(letters), "a name")?;
        let model = block.array("a colour model")?.map(|letter: u8| letter.to_ascii_uppercase());
        let mut part = || block.array("a colour").map(f32::from_be_bytes);
        colors.push(match &model {
            b"RGB " => from_shares([part()?, part()?, part()?]),
            b"GRAY" => from_shares([part()?; 3]),
            b"CMYK" => from_inks([part()?, part()?, part()?, part()?]),
            b"LAB " => from_lab([100.0 * part()?, part()?, part()?]),
            _ => return Err(block.fault(4, "RGB, CMYK, LAB or Gray")),
        });
    }
    Ok(colors)
}

/// Photoshop's swatches. Most files list them twice, the second time with names.
pub(super) fn swatches(bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    let mut reader = Reader::new("Adobe .aco", bytes);
    let has_names = word(&mut reader)? == 2;
    let color = |reader: &mut Reader| {
        let model = word(reader)?;
        let parts = [word(reader)?, word(reader)?, word(reader)?, word(reader)?];
        let [a, b, c, d] = parts.map(|part| f32::from(part) / 65535.0);
        let color = match model {
            0 => from_shares([a, b, c]),
            1 => from_shares([5.0, 3.0, 1.0].map(|start: f32| {
                let sixths = (start + 6.0 * a) % 6.0;
                c * (1.0 - b * sixths.min(4.0 - sixths).clamp(0.0, 1.0))
            })),
            2 => from_inks([a, b, c, d].map(|paper| 1.0 - paper)),
            7 => from_lab([0, 1, 2].map(|nth| f32::from(parts[nth] as i16) / 100.0)),
            8 => from_shares([1.0 - f32::from(parts[0]) / 10_000.0; 3]),
            _ => return Err(reader.fault(10, "RGB, HSB, CMYK, Lab or grey")),
        };
        if has_names {
            let letters = u32::from_be_bytes(reader.array("a length")?);
            reader.take(2 * u64::from(letters), "a name")?;
        }
        Ok(color)
    };
    (0..word(&mut reader)?).map(|_| color(&mut reader)).collect()
}

/// 256 triples, and then how many of them are used.
pub(super) fn color_table(bytes: &[u8]) -> Vec<Color> {
    let count = usize::from(u16::from_be_bytes([bytes[768], bytes[769]])).min(256);
    bytes.as_chunks().0.iter().take(count).map(|&color| Color(color)).collect()
}

fn word(reader: &mut Reader) -> Result<u16, Diagnostic> {
    reader.array("a number").map(u16::from_be_bytes)
}

fn from_shares(shares: [f32; 3]) -> Color {
    Color(shares.map(|share| (255.0 * share).round() as u8))
}

/// With no printer's profile, each ink takes away its opposite.
fn from_inks([cyan, magenta, yellow, black]: [f32; 4]) -> Color {
    from_shares([cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black)))
}

/// CIELAB under the white D50, by way of XYZ.
fn from_lab([lightness, a, b]: [f32; 3]) -> Color {
    const WHITE: Vec3 = Vec3::new(0.96422, 1.0, 0.82521);
    /// It includes Bradford's adaptation to sRGB's white.
    const TO_SRGB: Mat3 =
        Mat3::from_cols_array(&[3.13386, -0.97877, 0.07195, -1.61687, 1.91614, -0.22899, -0.49061, 0.03345, 1.40524]);
    let middle = (lightness + 16.0) / 116.0;
    let roots = Vec3::new(middle + a / 500.0, middle, middle - b / 200.0);
    let shares =
        roots.map(|root| if root > 6.0 / 29.0 { root * root * root } else { (116.0 * root - 16.0) * 27.0 / 24389.0 });
    Color::from_linear((TO_SRGB * (shares * WHITE)).max(Vec3::ZERO).min(Vec3::ONE).into())
}
