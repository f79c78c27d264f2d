//! The choices that a stage offers, and a layer that makes some of them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use openusd::sdf::Value;
use openusd::usd::Stage;
use planish_mesh::{Code, Problem};

use super::values::Timed;
use crate::context::{MAX_DEPTH, too_deep};

/// The names of the variants, by those of their sets.
pub(super) type Offer = BTreeMap<String, BTreeSet<String>>;

/// Adds what a prim offers.
pub(super) fn add_offer(prim: &Timed, offer: &mut Offer) -> Result<()> {
    if prim.is_plain() {
        return Ok(());
    }
    for (layer, path) in prim.specs()? {
        let Some(layer) = prim.prim.stage().layer(layer) else { continue };
        let names = |path, field| match layer.data().try_field(path, field).ok().flatten().as_deref() {
            Some(Value::TokenVec(names)) => names.iter().map(|name| name.as_str().to_owned()).collect(),
            _ => Vec::new(),
        };
        for set in names(path, "variantSetChildren") {
            let variants =
                layer.data().try_field(&path.append_variant_selection(&set, ""), "variantChildren");
            if let Some(Value::TokenVec(variants)) = variants.ok().flatten().as_deref() {
                offer.entry(set).or_default().extend(variants.iter().map(|name| name.as_str().to_owned()));
            }
        }
    }
    Ok(())
}

/// The text of a layer that makes the `choices` wherever the stage, as it is now composed, offers them.
pub(super) fn layer_for(stage: &Stage, choices: &[[String; 2]]) -> Result<String> {
    let mut text = "#usda 1.0\n".to_owned();
    for name in stage.root_prims()? {
        text += &overs(&Timed::new(stage.prim(format!("/{name}")), None), choices, 0)?;
    }
    Ok(text)
}

/// It is empty if there is nothing to choose at a prim or under it.
fn overs(prim: &Timed, choices: &[[String; 2]], depth: usize) -> Result<String> {
    if depth > MAX_DEPTH {
        return Err(too_deep().into());
    }
    prim.kind()?;
    let mut offer = Offer::new();
    add_offer(prim, &mut offer)?;
    let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "_-.|".contains(c));
    let offered =
        choices.iter().filter(|[set, name]| offer.get(set).is_some_and(|names| names.contains(name)));
    let chosen: BTreeMap<_, _> =
        offered.filter(|choice| choice.iter().all(is_plain)).map(|[set, name]| (set, name)).collect();
    let chosen: String = chosen.iter().map(|(set, name)| format!("string {set} = \"{name}\"\n")).collect();

    let mut inside = String::new();
    for child in prim.prim.children()? {
        inside += &overs(&prim.at(child), choices, depth + 1)?;
    }
    if chosen.is_empty() && inside.is_empty() {
        return Ok(String::new());
    }
    // Nothing can be said of what is inside an instance.
    let unshared = if inside.is_empty() { "" } else { "instanceable = false\n" };
    let name = prim.prim.path().name().unwrap_or_default();
    Ok(format!("over \"{name}\" (\n{unshared}variants = {{\n{chosen}}}\n)\n{{\n{inside}}}\n"))
}

/// Fails if one of the choices is not on offer.
pub(super) fn check(offer: &Offer, choices: &[[String; 2]]) -> Result<(), Problem> {
    let listed = |names: Vec<&str>| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    for [set, name] in choices {
        let message = match offer.get(set) {
            None => format!(
                "it has no set of variants {set:?}; it has {}",
                listed(offer.keys().map(|set| &**set).collect())
            ),
            Some(names) if names.contains(name) => continue,
            Some(names) => format!(
                "{set} has no variant {name:?}; it has {}",
                listed(names.iter().map(|name| &**name).collect())
            ),
        };
        return Err(Problem::new(Code::NoSuchName, message));
    }
    Ok(())
}
