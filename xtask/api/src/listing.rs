//! The public items of some crates, as `cargo public-api` lists them.
//!
//! That tool sees one crate at a time, so an item that moves to another crate and is re-exported looks removed.
//! A listing therefore also says where each such re-export leads.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use serde_json::Value;

/// Rustdoc writes JSON only when told that it is unstable, and telling cargo too would rebuild every
/// dependency. So cargo runs this program as its rustdoc, with this variable set.
pub const AS_RUSTDOC: &str = "PLANISH_AS_RUSTDOC";

/// The crates that promise no Rust API.
const UNSTABLE: [&str; 3] = ["planish-cages", "planish-flags", "planish-python"];

#[derive(Debug, Default)]
pub struct Listing {
    /// A line for each item.
    pub items: BTreeSet<String>,
    /// Paths that re-export another crate's item, each with that item's path.
    pub aliases: BTreeMap<String, String>,
}

impl Listing {
    pub fn of_workspace(root: &Path) -> Result<Self> {
        let cargo = |words: &str| {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.current_dir(root).args(words.split(' '));
            cargo
        };
        let status = cargo("doc --locked --workspace --lib --all-features --no-deps")
            .env(AS_RUSTDOC, "1")
            .env("RUSTDOC", std::env::current_exe()?)
            .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json")
            .status()?;
        ensure!(status.success(), "rustdoc failed");
        let metadata: Value =
            serde_json::from_slice(&cargo("metadata --no-deps --format-version 1").output()?.stdout)?;
        let docs = Path::new(metadata["target_directory"].as_str().context("no target folder")?).join("doc");
        let packages = metadata["packages"].as_array().into_iter().flatten();
        let mut listing = Self::default();
        for name in packages.filter_map(|package| package["name"].as_str()) {
            if name.starts_with("planish-") && !UNSTABLE.contains(&name) {
                listing.add_crate(&docs.join(name.replace('-', "_")).with_extension("json"))?;
            }
        }
        Ok(listing)
    }

    /// Adds a crate from rustdoc's JSON.
    pub fn add_crate(&mut self, json: &Path) -> Result<()> {
        // Another crate's type is printed with the private modules that it lies in, which are no promise.
        let modules = Regex::new(r"\b(planish_\w+::)(?:[a-z_0-9]+::)+([A-Z])")?;
        let short = |text: &str| modules.replace_all(text, "$1$2").into_owned();
        let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
        self.items.extend(api.items().map(|item| short(&item.to_string())));

        let doc: Value = serde_json::from_slice(&std::fs::read(json)?)?;
        let item = |id: &Value| &doc["index"][id.to_string()];
        let (root, crate_name) = (item(&doc["root"]), json.file_stem().unwrap_or_default().display());
        for id in root["inner"]["module"]["items"].as_array().into_iter().flatten() {
            let import = &item(id)["inner"]["use"];
            let path = doc["paths"][import["id"].to_string()]["path"].as_array();
            let path: Vec<&str> = path.into_iter().flatten().filter_map(Value::as_str).collect();
            if let ([home, .., own_name], Some(name)) = (&path[..], import["name"].as_str())
                && *home != crate_name.to_string()
            {
                self.aliases.insert(format!("{crate_name}::{name}"), format!("{home}::{own_name}"));
            }
        }
        Ok(())
    }

    /// The inverse of `Display`.
    pub fn parse(text: &str) -> Self {
        let mut listing = Self::default();
        for line in text.lines() {
            match line.strip_prefix("alias ").and_then(|line| line.split_once(" = ")) {
                Some((path, home)) => drop(listing.aliases.insert(path.to_owned(), home.to_owned())),
                None => drop(listing.items.insert(line.to_owned())),
            }
        }
        listing
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.aliases.iter().try_for_each(|(path, home)| writeln!(f, "alias {path} = {home}"))?;
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))
    }
}
