//! The compiler, which works on files.

fn main() -> std::process::ExitCode {
    vxs::main(vxs::Tool::Compiler)
}
