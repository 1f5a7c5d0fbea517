//! Compresses the sample studies for embedding.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// In the order in which the explorer shows them.
const SAMPLES: &[&str] = &[
    "demo",
    "codec",
    "coll",
    "dbcp",
    "lang",
    "math",
    "net",
    "pool",
    "vectorz",
    "codec-releases",
    "collections-releases",
    "siemens",
];
const BUDGET_BYTES: usize = 10_000_000;
/// Higher ones save little, and take minutes in a build script, which is not optimised.
const LEVEL: i32 = 9;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut list = String::new();
    let mut total = 0;
    println!("cargo::rerun-if-changed=build.rs");
    for name in SAMPLES {
        let source = format!("sample-data/{name}.db");
        println!("cargo::rerun-if-changed={source}");
        let compressed = zstd::encode_all(fs::File::open(source)?, LEVEL)?;
        total += compressed.len();
        fs::write(out.join(format!("{name}.zst")), compressed)?;
        list +=
            &format!("({name:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}.zst\"))),");
    }
    if total > BUDGET_BYTES {
        return Err(format!("the built-in sample takes {total} bytes, over {BUDGET_BYTES}").into());
    }
    Ok(fs::write(out.join("samples.rs"), format!("&[{list}]"))?)
}
