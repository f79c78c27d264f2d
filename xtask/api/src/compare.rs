//! Which differences between two listings break a program.

use std::collections::BTreeSet;

use regex_lite::{Captures, Regex};

use crate::listing::Listing;

/// Each released item that is gone or changed, and each addition that a released program cannot ignore.
pub fn breaks(released: &Listing, current: &Listing) -> Vec<String> {
    let regex = |pattern: &str| Regex::new(pattern).expect("the pattern is valid");
    let path = regex(r"\bplanish_\w+::\w+");
    let home = |path: &str| current.aliases.get(path).map_or(path, String::as_str).to_owned();
    let at_home = |item: &String| path.replace_all(item, |found: &Captures| home(&found[0])).into_owned();
    let [old, new] = [released, current].map(|all| all.items.iter().map(at_home).collect::<BTreeSet<_>>());

    // Programs match all of these types' variants, fill in all their fields, or implement all their methods.
    let closed = regex(r"^pub (enum|struct|trait) (planish_\w+::\w+)");
    let member = regex(r"^pub (fn |const |type )?(planish_\w+::\w+)::");
    let is_forced = |item: &&String| {
        member.captures(item).is_some_and(|member| {
            let has_members = || old.iter().any(|item| item.starts_with(&format!("pub {}::", &member[2])));
            let mut owners = old.iter().filter_map(|item| closed.captures(item));
            owners.any(|owner| {
                owner[2] == member[2] && (&owner[1] == "trait" || member.get(1).is_none() && has_members())
            })
        })
    };
    // A trait's own methods are listed again for each type that has it, but only within the trait's crate.
    let is_provided = |item: &String| {
        member.captures(item).is_some_and(|member| {
            let traits = new
                .iter()
                .filter_map(|item| item.strip_prefix("impl ")?.strip_suffix(&format!(" for {}", &member[2])));
            traits.into_iter().any(|name| new.contains(&item.replacen(&member[2], name, 1)))
        })
    };
    let gone = old
        .difference(&new)
        .filter(|item| !is_provided(item))
        .map(|item| format!("removed or changed: {item}"));
    let forced = new.difference(&old).filter(is_forced).map(|item| format!("added to a closed type: {item}"));
    let redirected = released.aliases.iter().filter(|(path, old)| home(path) != home(old));
    gone.chain(forced).chain(redirected.map(|(path, old)| format!("{path} is no longer {old}"))).collect()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const RELEASED: &str = "mod deep { pub struct Cage; pub enum Side { Left } } pub use deep::*; \
                            impl Cage { pub fn smooth(&self, _: Side) {} }";

    /// The listing of the crates `planish_base` and `planish_top`, through the real rustdoc.
    fn listing(base: &str, top: &str) -> Listing {
        let (folder, mut listing) = (tempfile::tempdir().unwrap(), Listing::default());
        let run = |program: &str, words: String| {
            let mut command = Command::new(program);
            command.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1").args(words.split(' '));
            assert!(command.args(["--edition=2024", "--crate-type=lib", "-L."]).status().unwrap().success());
        };
        for (name, source) in [("planish_base", base), ("planish_top", top)] {
            std::fs::write(folder.path().join(name).with_extension("rs"), source).unwrap();
            run("rustc", format!("{name}.rs"));
            run("rustdoc", format!("{name}.rs -Zunstable-options --output-format=json -o ."));
            listing.add_crate(&folder.path().join(name).with_extension("json")).unwrap();
        }
        Listing::parse(&listing.to_string())
    }

    #[test]
    fn a_removed_function_and_a_new_variant_are_breaks() {
        let released = listing("", RELEASED);
        let found = breaks(&released, &listing("", &RELEASED.replace("pub fn smooth", "pub fn smoothen")));
        assert!(matches!(&found[..], [only] if only.contains("Cage::smooth(")), "{found:?}");
        let found = breaks(&released, &listing("", &RELEASED.replace("Left", "Left, Right")));
        assert!(matches!(&found[..], [only] if only.contains("Side::Right")), "{found:?}");
    }

    #[test]
    fn an_item_may_move_to_another_crate_if_it_stays_whole_and_reachable() {
        let (released, top) =
            (listing("", RELEASED), "extern crate planish_base; pub use planish_base::{Cage, Side};");
        assert_eq!(breaks(&released, &listing(RELEASED, top)), [""; 0]);
        assert_eq!(breaks(&released, &listing(&RELEASED.replace("&self", "self"), top)).len(), 1);
        assert!(!breaks(&released, &listing(RELEASED, "")).is_empty());
    }
}
