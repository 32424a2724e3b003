//! Records a rigged model, one call at a time.

fn main() -> std::process::ExitCode {
    vxs::main(vxs::Tool::Rig)
}
