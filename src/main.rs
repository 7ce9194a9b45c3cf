fn main() {
    didrun_core::cli::main(std::env::args_os().skip(1).collect())
}
