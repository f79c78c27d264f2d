//! Lists each published crate's public items, and compares the list with `xtask/public-api.txt`.
//!
//! An item is public if its crate's `lib.rs` declares or re-exports it, and it is not hidden from the docs.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use quote::ToTokens;
use syn::{Attribute, Fields, ImplItem, Item, UseTree, Visibility};

use crate::programs::in_repository;

const SNAPSHOT: &str = "xtask/public-api.txt";
const CRATES: [&str; 11] = [
    "assets",
    "shaders",
    "crates/mesh",
    "crates/obj",
    "crates/export",
    "crates/normals",
    "crates/subdiv",
    "crates/gpu",
    "crates/subdiv-gpu",
    "crates/render",
    "crates/scene",
];

fn text(tokens: &impl ToTokens) -> String {
    let tight = [
        (" :: ", "::"),
        (" ,", ","),
        (" :", ":"),
        (" ;", ";"),
        ("& ", "&"),
        (" < ", "<"),
        (" >", ">"),
        (" (", "("),
        (",)", ")"),
        ("# [", "#["),
    ];
    tight.iter().fold(tokens.to_token_stream().to_string(), |text, (loose, tight)| text.replace(loose, tight))
}

fn is_shown(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| text(attribute) == "#[doc(hidden)]")
}

fn is_public(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    matches!(visibility, Visibility::Public(_)) && is_shown(attributes)
}

fn promises(attributes: &[Attribute]) -> String {
    let kept = attributes.iter().filter(|attribute| {
        ["derive", "non_exhaustive", "repr"].iter().any(|name| attribute.path().is_ident(name))
    });
    kept.map(|attribute| format!(" {}", text(attribute))).collect()
}

fn fields(fields: &Fields, are_all_public: bool) -> Vec<String> {
    let public = fields.iter().filter(|field| are_all_public || is_public(&field.vis, &field.attrs));
    public.map(|field| format!("{}: {}", text(&field.ident), text(&field.ty))).collect()
}

fn used_names(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => used_names(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(used_names).collect(),
        other => vec![text(other)],
    }
}

/// The name that decides whether an item is public, and its lines.
fn describe(item: &Item) -> Option<(String, Vec<String>)> {
    Some(match item {
        Item::Fn(f) if is_public(&f.vis, &f.attrs) => (text(&f.sig.ident), vec![text(&f.sig)]),
        Item::Const(c) if is_public(&c.vis, &c.attrs) => {
            (text(&c.ident), vec![format!("const {}: {}", c.ident, text(&c.ty))])
        }
        Item::Struct(s) if is_public(&s.vis, &s.attrs) => {
            let head = format!("{}{} struct{}", s.ident, text(&s.generics), promises(&s.attrs));
            (
                text(&s.ident),
                fields(&s.fields, false)
                    .into_iter()
                    .map(|field| format!("{}.{field}", s.ident))
                    .chain([head])
                    .collect(),
            )
        }
        Item::Enum(e) if is_public(&e.vis, &e.attrs) => {
            let variants = e.variants.iter().map(|variant| {
                format!("{}::{} {}", e.ident, variant.ident, fields(&variant.fields, true).join(", "))
            });
            (text(&e.ident), variants.chain([format!("{} enum{}", e.ident, promises(&e.attrs))]).collect())
        }
        Item::Trait(t) if is_public(&t.vis, &t.attrs) => {
            let methods = t
                .items
                .iter()
                .filter_map(|item| if let syn::TraitItem::Fn(f) = item { Some(text(&f.sig)) } else { None });
            (
                text(&t.ident),
                methods
                    .map(|method| format!("{} {method}", t.ident))
                    .chain([format!("{} trait: {}", t.ident, text(&t.supertraits))])
                    .collect(),
            )
        }
        Item::Impl(block) => {
            let name = text(&block.self_ty).split('<').next()?.to_owned();
            let methods = block.items.iter().filter_map(|item| match item {
                ImplItem::Fn(f) if is_public(&f.vis, &f.attrs) => Some(format!("{name} {}", text(&f.sig))),
                _ => None,
            });
            let lines = methods
                .chain(block.trait_.iter().map(|(_, path, _)| format!("{name} impl {}", text(path))))
                .collect();
            (name, lines)
        }
        _ => return None,
    })
}

fn listing() -> Result<String> {
    let mut all = String::new();
    for folder in CRATES {
        let items = |module: &str| -> Result<Vec<Item>> {
            Ok(syn::parse_file(&std::fs::read_to_string(in_repository(&format!(
                "{folder}/src/{module}.rs"
            )))?)?
            .items)
        };
        let (root, mut lines) = (items("lib")?, BTreeSet::new());
        let uses = root.iter().filter_map(|item| {
            if let Item::Use(u) = item { is_public(&u.vis, &u.attrs).then_some(&u.tree) } else { None }
        });
        let exported: BTreeSet<String> = uses.flat_map(used_names).collect();
        lines.extend(exported.iter().map(|name| format!("use {name}")));
        lines.extend(root.iter().filter_map(describe).flat_map(|(_, lines)| lines));
        for module in root.iter().filter_map(|item| {
            if let Item::Mod(module) = item { module.content.is_none().then_some(module) } else { None }
        }) {
            let described = items(&module.ident.to_string())?.iter().filter_map(describe).collect::<Vec<_>>();
            let public = described
                .into_iter()
                .filter(|(name, _)| exported.contains(name) || is_public(&module.vis, &module.attrs));
            lines.extend(public.flat_map(|(_, lines)| lines));
        }
        let name = folder.trim_start_matches("crates/");
        all.extend(lines.iter().map(|line| format!("{name}: {}\n", line.trim_end())));
    }
    Ok(all)
}

pub fn run(bless: bool) -> Result<()> {
    let new = listing()?;
    if bless {
        return Ok(std::fs::write(in_repository(SNAPSHOT), new)?);
    }
    let old = std::fs::read_to_string(in_repository(SNAPSHOT))?;
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<BTreeSet<_>>());
    old.difference(&new).for_each(|line| println!("- {line}"));
    new.difference(&old).for_each(|line| println!("+ {line}"));
    ensure!(
        old == new,
        "the public API differs from {SNAPSHOT}; if nothing released is broken, run `cargo xtask api --bless`"
    );
    Ok(())
}

#[test]
fn the_public_api_is_the_snapshot() -> Result<()> {
    run(false)
}
