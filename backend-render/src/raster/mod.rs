//! The two rasterisers. Each gives, for every sample of a screen, the id of the nearest facet or 0.
//! Of two facets at one depth, the later wins.

pub(crate) mod cpu;
#[cfg_attr(not(feature = "wgpu"), path = "no_gpu.rs")]
pub(crate) mod gpu;
