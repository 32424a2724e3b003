//! The compiler, which works on files. Under a recorder's name, it is that recorder.

#[global_allocator]
static ALLOCATOR: vxs::Allocator = vxs::Allocator;

fn main() -> std::process::ExitCode {
    vxs::main()
}
