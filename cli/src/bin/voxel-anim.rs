//! Records a rigged model, one call at a time.

#[global_allocator]
static ALLOCATOR: vxs::Allocator = vxs::Allocator;

fn main() -> std::process::ExitCode {
    vxs::main(vxs::Tool::Rig)
}
