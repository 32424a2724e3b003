//! Records a static model, one call at a time.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::run_as("voxel")
}
