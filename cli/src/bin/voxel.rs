//! Records a static model, one call at a time.

fn main() -> std::process::ExitCode {
    vxs::main(vxs::Tool::Static)
}
