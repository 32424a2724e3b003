//! The compiler, which works on files.

#[global_allocator]
static ALLOCATOR: vxs::Allocator = vxs::Allocator;

fn main() -> std::process::ExitCode {
    vxs::main(vxs::Tool::Compiler)
}
