//! Records a rigged model, one call at a time.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::run_as("voxel-anim")
}
