fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Relocating a position-independent executable of this size is a tenth of a short run's whole cost.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    #[cfg(feature = "node")]
    napi_build::setup();
}
