fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    // Relocating a position-independent executable of this size is a tenth of a short run's whole cost.
    if target.ends_with("linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // From a library that names no export, mingw would export more symbols than a DLL can hold.
    if target.ends_with("windows-gnu") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,--exclude-all-symbols");
    }
    #[cfg(feature = "node")]
    napi_build::setup();
}
