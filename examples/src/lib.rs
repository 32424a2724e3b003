//! Example models, as `.vxs` scripts in this crate's folder. Its tests also compile every script in the manual.
