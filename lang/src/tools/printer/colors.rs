//! Words for colours.

use vxs_ir::Color;

/// Each hue's word, with the angle that it lasts until.
const HUES: [(f64, &str); 9] = [
    (14.0, "red"),
    (42.0, "orange"),
    (68.0, "yellow"),
    (160.0, "green"),
    (190.0, "teal"),
    (255.0, "blue"),
    (295.0, "purple"),
    (342.0, "pink"),
    (360.0, "red"),
];

/// Such as `grey`, `brown` or `dark_green`.
pub(super) fn describe(color: Color) -> String {
    let [red, green, blue] = color.0.map(|channel| f64::from(channel) / 255.0);
    let high = red.max(green).max(blue);
    let low = red.min(green).min(blue);
    let chroma = high - low;
    let lightness = high.midpoint(low);
    if chroma < 0.09 {
        let greys = [(0.12, "black"), (0.33, "dark_grey"), (0.65, "grey"), (0.9, "light_grey")];
        return greys.iter().find(|(end, _)| lightness < *end).map_or("white", |(_, word)| word).into();
    }
    let [hue, ..] = crate::eval::function::to_hsl(color);
    match HUES.iter().find(|(end, _)| hue.to_degrees() < *end).map_or("red", |(_, word)| word) {
        "orange" | "yellow" if lightness > 0.65 && chroma < 0.45 => "beige".into(),
        "orange" if high < 0.7 => "brown".into(),
        "yellow" if high < 0.6 => "olive".into(),
        word if lightness < 0.27 => format!("dark_{word}"),
        word if lightness > 0.7 => format!("light_{word}"),
        word => word.into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn web_colours_get_their_own_names() {
        for (hex, word) in [
            ("#ff0000", "red"),
            ("#808080", "grey"),
            ("#808000", "olive"),
            ("#00008b", "blue"),
            ("#006400", "dark_green"),
            ("#add8e6", "light_blue"),
            ("#ffa500", "orange"),
            ("#ffffff", "white"),
        ] {
            assert_eq!(super::describe(hex.parse().unwrap()), word);
        }
    }
}
