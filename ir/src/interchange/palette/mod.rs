//! Palette files: those of GIMP, Adobe, Aseprite and Paint.NET, lists of hex colours, `.pal`, pictures and `.vox`.

mod adobe;
mod aseprite;

use indexmap::IndexSet;

use super::voxels;
use crate::base::{Code, Diagnostic, limits};
use crate::voxel::Color;

const MOST_COLORS: usize = 4096;

/// A file's colours, in its order. The content decides the format, and `name` is what messages call it.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    let is_text = encoding_rs::Encoding::for_bom(bytes).is_some()
        || bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    let colors = match bytes {
        [b'V', b'O', b'X', b' ', ..] => voxels::vox_palette(bytes),
        [0x89, b'P', b'N', b'G', ..] => picture(bytes),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'P', b'A', b'L', b' ', rest @ ..] => riff(rest),
        [b'A', b'S', b'E', b'F', ..] => adobe::swatch_exchange(bytes),
        [_, _, _, _, 0xe0, 0xa5, ..] if bytes.len() != 3 * 256 => aseprite::read(bytes),
        _ if is_text => lines(&voxels::text_of(bytes)),
        [0, 1 | 2, ..] if name.to_lowercase().ends_with(".aco") => adobe::swatches(bytes),
        _ if bytes.len() == 3 * 256 => Ok(raw(bytes)),
        _ if bytes.len() == 3 * 256 + 4 => Ok(adobe::color_table(bytes)),
        _ => Err(Code::UnknownFormat.error("this is no palette").with_hint(
            "the formats are .gpl, .hex, .pal, Adobe's .ase, .aco and .act, .aseprite, Paint.NET's .txt, PNG and .vox",
        )),
    };
    let checked = colors.and_then(|colors| match colors.len() {
        0 => Err(Code::BadFile.error("it has no colours")),
        1..=MOST_COLORS => Ok(colors),
        _ => Err(limits::exceeded("it has too many colours for a palette", limits::grouped(MOST_COLORS as u64))),
    });
    checked.map_err(|error| voxels::about(name, error))
}

/// A strip of single pixels has an entry for each. In any other picture, a swatch is many pixels of one colour.
fn picture(bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    let picture =
        voxels::decoded(bytes, None).map_err(|cause| Code::BadFile.error(format!("not a sound PNG file: {cause}")))?;
    let colors = picture.pixels().filter(|pixel| pixel[3] >= 128).map(|pixel| Color([pixel[0], pixel[1], pixel[2]]));
    let is_strip = picture.width().min(picture.height()) == 1;
    Ok(if is_strip { colors.collect() } else { IndexSet::<_>::from_iter(colors).into_iter().collect() })
}

/// Microsoft's palette, from its first chunk on.
fn riff(bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    let entries = match bytes {
        [b'd', b'a', b't', b'a', _, _, _, _, _, _, low, high, rest @ ..] => {
            rest.as_chunks::<4>().0.get(..usize::from(u16::from_le_bytes([*low, *high])))
        }
        _ => None,
    };
    let entries = entries.ok_or_else(|| Code::BadFile.error("not a sound RIFF palette: it is cut short or damaged"))?;
    Ok(entries.iter().map(|&[red, green, blue, _]| Color([red, green, blue])).collect())
}

/// 256 triples. A VGA palette has six bits in each byte.
fn raw(bytes: &[u8]) -> Vec<Color> {
    let is_vga = bytes.iter().all(|&byte| byte < 64);
    let widen = |byte: u8| if is_vga { byte << 2 | byte >> 4 } else { byte };
    bytes.as_chunks::<3>().0.iter().map(|color| Color(color.map(widen))).collect()
}

fn lines(text: &str) -> Result<Vec<Color>, Diagnostic> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()).peekable();
    let header = lines.next_if(|(_, line)| ["gimp palette", "jasc-pal"].contains(&line.to_lowercase().as_str()));
    let is_jasc = header.is_some_and(|(_, line)| line.eq_ignore_ascii_case("jasc-pal"));
    // After JASC's mark come a version and a count.
    let count = is_jasc.then(|| lines.nth(1).and_then(|(_, count)| count.parse::<usize>().ok()));
    // Paint.NET writes the opacity first, and the web writes it last.
    let mut words = text
        .split_whitespace()
        .map(str::to_lowercase)
        .filter(|word| word.len() == 8 && u32::from_str_radix(word, 16).is_ok());
    let is_alpha_last = words.clone().all(|word| word.ends_with("ff")) && !words.all(|word| word.starts_with("ff"));
    let color = |(number, line): (usize, &str)| {
        let is_remark = ["#", ";", "//", "Name:", "Columns:", "Channels:"].iter().any(|start| line.starts_with(start));
        let (color, wanted) = match header {
            Some(_) => (decimal(line), "red, green and blue, each from 0 to 255"),
            None => (hex(line, is_alpha_last), "a colour of six or eight hex digits"),
        };
        let is_remark = is_remark && (header.is_some() || !line.starts_with('#') || line.contains(char::is_whitespace));
        let shown: String = line.chars().take(40).collect();
        let fault =
            || Code::BadFile.error(format!("line {number} is `{}`, and should be {wanted}", shown.escape_debug()));
        color.map(Ok).or_else(|| (!is_remark).then(|| Err(fault())))
    };
    let colors: Vec<_> = lines.filter_map(color).collect::<Result<_, _>>()?;
    if count.is_some_and(|count| count != Some(colors.len())) {
        let found = limits::counted(colors.len(), "colour");
        return Err(Code::BadFile.error(format!("it has {found}, which is not the count in its third line")));
    }
    Ok(colors)
}

fn decimal(line: &str) -> Option<Color> {
    let mut bytes = line.split_whitespace().map(|word| word.parse().ok());
    Some(Color([bytes.next()??, bytes.next()??, bytes.next()??]))
}

fn hex(line: &str, is_alpha_last: bool) -> Option<Color> {
    let word = line.split_whitespace().next()?;
    let digits = word.trim_start_matches('#').trim_start_matches("0x");
    let digits = match digits.len() {
        8 if !digits.chars().all(|digit| digit.is_ascii_hexdigit()) => return None,
        8 if is_alpha_last || word.starts_with('#') => &digits[..6],
        8 => &digits[2..],
        _ => digits,
    };
    format!("#{digits}").parse().ok()
}
