use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = var("TARGET").unwrap_or_default();
    // Relocating a position-independent executable of this size is a tenth of a short run's whole cost.
    if target.ends_with("linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // Loading libgcc_s is a further 4%. Other linkers and compilers bring their own unwinder.
        let asked = std::process::Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
        let unwinder = asked.map(|answer| String::from_utf8_lossy(&answer.stdout).trim().to_owned());
        if var("HOST").is_ok_and(|host| host == target)
            && var("RUSTC_LINKER").is_err()
            && let Ok(unwinder) = unwinder
            && unwinder.starts_with('/')
        {
            println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{unwinder},--no-whole-archive");
        }
    }
}
