//! The flags of the studio and pixel styles.

use clap::{Args, value_parser};
use vxs_backend_render::{Direction, Shot, Style};
use vxs_ir::{Background, Choice, Code, Color, Diagnostic};

use crate::command::flags::degrees;

#[derive(Args)]
#[command(next_help_heading = "With --style studio")]
pub(super) struct StudioFlags {
    /// Paths of light for each noisy pixel [default: 32, or 16 from 768 pixels a side]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=16_384))]
    samples: Option<u16>,
    /// Where the sun is, in degrees as for the camera [default: up and to the camera's left, with a rim light]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = direction, allow_hyphen_values = true)]
    sun: Option<Direction>,
    /// How wide the sun is, and so how soft its shadows are [default: 14]
    #[arg(long, value_name = "DEGREES", value_parser = within(0.0, 90.0))]
    sun_size: Option<f64>,
    /// Brighten or darken the picture: 1 doubles the light [default: 0]
    #[arg(long, value_name = "STOPS", value_parser = within(-16.0, 16.0), allow_hyphen_values = true)]
    exposure: Option<f64>,
    /// A colour, or `transparent`, which keeps the shadows [default: the script's background, or one that suits the model]
    #[arg(long, value_name = "COLOR", value_parser = backdrop)]
    backdrop: Option<Background>,
    /// Blur what is nearer or further than the middle, for the look of a miniature: from 0 to 4, or 1 without a value
    #[arg(long, value_name = "AMOUNT", value_parser = within(0.0, 4.0), num_args = 0..=1, default_missing_value = "1")]
    focus_blur: Option<f64>,
    /// Leave out halos and bright edges, for the comparison with another path tracer
    #[arg(long, hide = true)]
    bare_light: bool,
}

#[derive(Args)]
#[command(next_help_heading = "With --style pixel")]
pub(super) struct PixelFlags {
    /// The shades of each colour, from 1 to 8; or `palette`, for the declared colours and no others [default: 3]
    #[arg(long, value_name = "N", value_parser = shades)]
    shades: Option<u8>,
    /// Draw a line around the model, in near black or as in --outline=#402030
    #[arg(long, value_name = "COLOR", value_parser = color, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "#1a1c24")]
    outline: Option<Color>,
}

/// Sets a shot's look, or refuses a flag that its style would not heed.
pub(super) fn apply(studio: &StudioFlags, pixel: &PixelFlags, shot: &mut Shot) -> Result<(), Diagnostic> {
    let &StudioFlags { samples, sun, sun_size, exposure, backdrop, focus_blur, bare_light } = studio;
    let &PixelFlags { shades, outline } = pixel;
    let given = [
        ("samples", samples.is_some(), Style::Studio),
        ("sun", sun.is_some(), Style::Studio),
        ("sun-size", sun_size.is_some(), Style::Studio),
        ("exposure", exposure.is_some(), Style::Studio),
        ("backdrop", backdrop.is_some(), Style::Studio),
        ("focus-blur", focus_blur.is_some(), Style::Studio),
        ("shades", shades.is_some(), Style::Pixel),
        ("outline", outline.is_some(), Style::Pixel),
    ];
    if let Some((flag, _, style)) = given.into_iter().find(|&(_, is_given, style)| is_given && style != shot.style) {
        let style = style.word();
        return Err(Code::Usage
            .error(format!("--{flag} is for the {style} style"))
            .with_hint(format!("add --style {style}")));
    }
    let light = &mut shot.studio;
    light.is_bare = bare_light;
    (light.samples, light.sun, light.backdrop, light.focus_blur) = (samples, sun, backdrop, focus_blur.unwrap_or(0.0));
    (light.sun_size, light.exposure) = (sun_size.unwrap_or(light.sun_size), exposure.unwrap_or(light.exposure));
    (shot.shades, shot.outline) = (shades.unwrap_or(shot.shades), outline);
    Ok(())
}

pub(super) fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = degrees(text).ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

fn direction(text: &str) -> Result<Direction, &'static str> {
    let (azimuth, elevation) = text.split_once(',').ok_or("expected two angles in degrees, such as -30,45")?;
    Ok(Direction { azimuth: degrees(azimuth)?, elevation: degrees(elevation)? })
}

fn color(text: &str) -> Result<Color, &'static str> {
    text.parse().map_err(|_| "expected a colour, such as '#402030'")
}

fn backdrop(text: &str) -> Result<Background, &'static str> {
    text.parse().map_err(|_| "expected `transparent` or a colour, such as '#9ea8b2'")
}

fn shades(text: &str) -> Result<u8, &'static str> {
    let count = text.parse().ok().filter(|count| (1..=8).contains(count));
    count.or((text == "palette").then_some(0)).ok_or("expected a number from 1 to 8, or `palette`")
}
