//! A file for each lint.

pub(super) mod backward_handle;
pub(super) mod below_ground;
pub(super) mod clipped;
pub(super) mod constraint_unmet;
pub(super) mod degrees_as_radians;
pub(super) mod detached_part;
pub(super) mod empty_model;
pub(super) mod floating_voxels;
pub(super) mod foot_slide;
pub(super) mod foot_tilt;
pub(super) mod ignored_handle;
pub(super) mod key_clash;
pub(super) mod key_out_of_range;
pub(super) mod key_past_period;
pub(super) mod loop_seam;
pub(super) mod no_effect;
pub(super) mod no_lift;
pub(super) mod off_center_pivot;
pub(super) mod off_palette;
pub(super) mod root_drift;
pub(super) mod script_warning;
pub(super) mod static_animation;
pub(super) mod too_large_to_lint;
pub(super) mod two_key_loop;
pub(super) mod walks_backward;
pub(super) mod z_fighting;
