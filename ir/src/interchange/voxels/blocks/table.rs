//! What each Minecraft block looks like, and which stands best for a material.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::{Code, Diagnostic, fits};
use crate::voxel::{Color, Finish, Material, Swatches};

pub(super) struct Block {
    pub(super) name: &'static str,
    /// `None` for air, and for whatever else cannot be seen.
    color: Option<Color>,
    kind: Kind,
    is_stable: bool,
    other_names: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Solid,
    Glass,
    Light,
}

static BLOCKS: LazyLock<Vec<Block>> = LazyLock::new(|| {
    let block = |line: &'static str| {
        let mut words = line.splitn(4, ' ');
        let [name, kind, color, other_names] = [(); 4].map(|()| words.next().unwrap_or_default());
        Block {
            name,
            color: format!("#{color}").parse().ok(),
            kind: match kind {
                "g" | "G" => Kind::Glass,
                "l" | "L" => Kind::Light,
                _ => Kind::Solid,
            },
            is_stable: matches!(kind, "S" | "G" | "L"),
            other_names,
        }
    };
    include_str!("table.txt").lines().filter(|line| !line.starts_with('#')).map(block).collect()
});

static BY_NAME: LazyLock<FxHashMap<&str, &Block>> = LazyLock::new(|| {
    let names = |block: &'static Block| block.other_names.split_whitespace().chain([block.name]);
    BLOCKS.iter().flat_map(|block| names(block).map(move |name| (name, block))).collect()
});

impl Block {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        BY_NAME.get(name).copied()
    }

    pub(super) fn material(&self) -> Option<Material> {
        let finish = match self.kind {
            Kind::Solid => Finish::default(),
            Kind::Glass => Finish { opacity: 45, roughness: 10, ..Finish::default() },
            Kind::Light => Finish { glow: 100, ..Finish::default() },
        };
        Some(Material { finish, ..self.color?.into() })
    }

    pub(super) fn bedrock_name(&self) -> &'static str {
        self.other_names.split_whitespace().find_map(|name| name.strip_prefix('=')).unwrap_or(self.name)
    }
}

/// The blocks that an export chooses among.
pub(super) struct Stock(Vec<&'static Block>);

impl Stock {
    /// The stable blocks that fit some patterns. A whole name may be that of any block.
    pub(super) fn of(patterns: &[String]) -> Result<Self, Diagnostic> {
        let mut chosen = Vec::new();
        for pattern in patterns.iter().map(|pattern| pattern.trim().trim_start_matches("minecraft:")) {
            let seen = BLOCKS.iter().filter(|block| block.color.is_some());
            let before = chosen.len();
            chosen.extend(
                seen.clone().filter(|block| block.name == pattern || block.is_stable && fits(pattern, block.name)),
            );
            if chosen.len() == before {
                let error = Code::Usage.error(format!("no block fits `{pattern}`"));
                let error =
                    error.with_hint("give names as the Java edition has them, such as \"*_concrete,oak_planks\"");
                return Err(error.suggesting(pattern, seen.map(|block| block.name)));
            }
        }
        // Glass stays glass, and glow gives light, though the patterns name neither.
        let is_named =
            |kind| chosen.iter().any(|block| block.kind == kind) || kind == Kind::Solid && !chosen.is_empty();
        let others = Vec::from_iter(BLOCKS.iter().filter(|block| block.is_stable && !is_named(block.kind)));
        Ok(Self([chosen, others].concat()))
    }

    pub(super) fn chooser(&self) -> impl Fn(&Material) -> &'static Block {
        let shelves = [Kind::Solid, Kind::Glass, Kind::Light].map(|kind| {
            let own = Vec::from_iter(self.0.iter().copied().filter(|block| block.kind == kind));
            let blocks = if own.is_empty() { self.0.clone() } else { own };
            (Swatches::new(blocks.iter().filter_map(|block| block.color)), blocks)
        });
        move |material| {
            let kind = match material.finish {
                Finish { glow: 25.., .. } => Kind::Light,
                Finish { opacity: ..100, .. } => Kind::Glass,
                _ => Kind::Solid,
            };
            let (swatches, blocks) = &shelves[kind as usize];
            blocks[swatches.index_near(material.color.perceived())]
        }
    }
}
