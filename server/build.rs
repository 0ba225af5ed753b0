//! Builds the console for wasm32, and lists its files, compressed, for the program to embed.

use std::{env, error::Error, fs, path::PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    #[cfg(feature = "console")]
    let entries = console::build(&out)?;
    #[cfg(not(feature = "console"))]
    let entries = "";
    Ok(fs::write(out.join("assets.rs"), format!("[{entries}]"))?)
}

#[cfg(feature = "console")]
mod console {
    use std::{
        env, fs,
        hash::{DefaultHasher, Hash, Hasher},
        path::Path,
        process::Command,
    };

    use super::Result;

    const TARGET: &str = "wasm32-unknown-unknown";

    pub fn build(out: &Path) -> Result<String> {
        let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
        for source in ["app", "shared/src", "shared/Cargo.toml", "style", "public", "Cargo.toml", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={}", root.join(source).display());
        }
        // The outer build holds its own folder's lock. This one is shared by every profile.
        let target_folder = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?.join("console");
        compile(&root, &target_folder)?;
        let bound = out.join("bound");
        for program in ["console", "worker"] {
            let wasm = target_folder.join(TARGET).join("console").join(program).with_extension("wasm");
            let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
            bindgen
                .input_path(wasm)
                .web(true)?
                .omit_default_module_path(false)
                .typescript(false)
                .remove_name_section(true)
                .generate(&bound)?;
        }
        let mut entries = String::new();
        for folder in [bound, root.join("public"), root.join("style")] {
            for file in fs::read_dir(folder)? {
                entries += &pack(&file?.path(), out)?;
            }
        }
        Ok(entries)
    }

    fn compile(root: &Path, target_folder: &Path) -> Result<()> {
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.current_dir(root).args([
            "build",
            "--locked",
            "--package",
            "prachprint-app",
            "--profile",
            "console",
            "--target",
            TARGET,
        ]);
        // What the outer build sets is for the host, or for clippy.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128").env_remove("RUSTC_WORKSPACE_WRAPPER");
        if !cargo.arg("--target-dir").arg(target_folder).status()?.success() {
            return Err(format!(
                "the console did not build. If its target is missing, run: rustup target add {TARGET}"
            )
            .into());
        }
        Ok(())
    }

    fn pack(path: &Path, out: &Path) -> Result<String> {
        let name = path.file_name().and_then(|name| name.to_str()).ok_or("a console file has no name")?;
        let mut bytes = fs::read(path)?;
        if name == "index.html" {
            bytes = String::from_utf8(bytes)?
                .split_inclusive('\n')
                .filter(|line| !line.contains("data-trunk"))
                .collect::<String>()
                .into();
        }
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        // The best compression takes ten seconds, which only a release is worth.
        let quality = if env::var("PROFILE")? == "release" { 11 } else { 4 };
        let settings = brotli::enc::BrotliEncoderParams { quality, lgwin: 23, ..Default::default() };
        let packed = out.join(format!("{name}.br"));
        brotli::BrotliCompress(&mut &bytes[..], &mut fs::File::create(&packed)?, &settings)?;
        Ok(format!(
            "Asset {{ name: {name:?}, etag: {:?}, brotli: include_bytes!({packed:?}) }},",
            format!("W/\"{:x}\"", hasher.finish())
        ))
    }
}
