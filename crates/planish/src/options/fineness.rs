use std::str::FromStr;

use planish_mesh::Problem;
use planish_subdiv::MAX_LEVEL;
use serde::{Deserialize, Deserializer};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::rules::Rules;
use super::values::{self, check_positive, check_range, misuse};

/// How fine a smooth mesh is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "FinenessFlags")]
pub enum Fineness {
    /// Subdivided this many times. Level 0 is the cage itself.
    Level(u32),
    /// Triangles that are nowhere further than this from the limit surface.
    Tolerance(Tolerance),
    /// The most accurate mesh of at most this many triangles.
    Triangles(usize),
    /// A file for each of several such budgets: a set of levels of detail.
    Budgets(Budgets),
}

/// From two to eight budgets of triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budgets([usize; 8]);

impl Budgets {
    /// Each of them, in the order in which they were given.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().take_while(|&budget| budget > 0)
    }
}

/// Reads one budget, or several with commas between them. Commas also part thousands, as in `20,000` and `1,500`. So they
/// part budgets only if the first has three digits or more, and none starts with a zero.
fn budgets(text: &str) -> Result<Fineness, &'static str> {
    let items: Vec<&str> = text.split(',').collect();
    let is_one = items[0].trim().len() < 3 || items.iter().any(|item| item.starts_with('0'));
    if let Some(count) = values::count(text).ok().filter(|_| is_one || items.len() == 1) {
        return Ok(Fineness::Triangles(count));
    }
    let mut all = [0; 8];
    if items.len() > all.len() {
        return Err("give at most eight budgets");
    }
    for (budget, item) in all.iter_mut().zip(items) {
        let advice = "give a whole number above 0, or several such as 20000,5000,1000";
        *budget = values::count(item.trim()).ok().filter(|_| !item.trim().starts_with('0')).ok_or(advice)?;
    }
    Ok(Fineness::Budgets(Budgets(all)))
}

/// How far a mesh may be from the limit surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// In the output's unit.
    Distance(f64),
    /// As a share of the diagonal of the cage's bounds.
    Share(f64),
}

impl FromStr for Tolerance {
    type Err = &'static str;

    /// Reads one as people write it: `0.02`, or `0.01%`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0);
        let tolerance = match text.trim().strip_suffix('%') {
            Some(percent) => number(percent).map(|percent| Self::Share(percent / 100.0)),
            None => number(text).map(Self::Distance),
        };
        tolerance.ok_or("give a distance above 0 such as 0.02, or a share such as 0.01%")
    }
}

impl Default for Fineness {
    fn default() -> Self {
        Self::Level(0)
    }
}

impl Fineness {
    /// Whether the mesh is anything but the cage.
    pub fn smooths(self) -> bool {
        self != Self::Level(0)
    }

    pub(super) fn check(self) -> Result<(), Problem> {
        match self {
            Self::Level(level) => check_range("level", Some(level as f32), 0.0..=MAX_LEVEL as f32),
            Self::Tolerance(Tolerance::Distance(amount) | Tolerance::Share(amount)) => {
                check_positive("tolerance", Some(amount))
            }
            Self::Triangles(count) => check_positive("triangles", Some(count as f64)),
            Self::Budgets(_) => Ok(()),
        }
    }
}

// The three flags, of which one gives the fineness.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(id = "fineness", multiple = false))]
#[serde(default)]
struct FinenessFlags {
    /// How many times to subdivide, from 0 to 15
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "N"))]
    level: Option<u32>,
    /// In place of a level: triangles that are nowhere further than this from the limit surface, in the output's unit, or as a share of the cage's diagonal such as 0.01%
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    #[serde(deserialize_with = "some_tolerance")]
    tolerance: Option<Tolerance>,
    /// In place of a level: the most accurate mesh of at most this many triangles; several, such as 20000,5000, write NAME-lod0, NAME-lod1 and so on
    #[cfg_attr(feature = "clap", arg(long, value_name = "N[,N...]", value_parser = budgets))]
    #[serde(deserialize_with = "some_budgets")]
    triangles: Option<Fineness>,
}

pub(super) fn some_tolerance<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Tolerance>, D::Error> {
    values::parsed(from, str::parse).map(Some)
}

fn some_budgets<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Fineness>, D::Error> {
    values::parsed(from, budgets).map(Some)
}

impl TryFrom<FinenessFlags> for Fineness {
    type Error = Problem;

    fn try_from(flags: FinenessFlags) -> Result<Self, Problem> {
        let given = [flags.level.map(Self::Level), flags.tolerance.map(Self::Tolerance), flags.triangles];
        if given.iter().flatten().count() > 1 {
            return Err(misuse("give only one of --level, --tolerance and --triangles"));
        }
        Ok(given.into_iter().flatten().next().unwrap_or_default())
    }
}

#[cfg(feature = "clap")]
impl clap::FromArgMatches for Fineness {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let conflict = |problem| clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, problem);
        FinenessFlags::from_arg_matches(matches)?.try_into().map_err(conflict)
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

#[cfg(feature = "clap")]
impl clap::Args for Fineness {
    fn augment_args(command: clap::Command) -> clap::Command {
        FinenessFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        FinenessFlags::augment_args_for_update(command)
    }
}

/// Where subdivision runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Backend {
    /// On the processor.
    Cpu,
    /// On the graphics device, for a caller that brings [a way to refine](crate::Refine) there.
    Gpu,
}

/// How a level is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Subdivision"))]
#[serde(default)]
#[non_exhaustive]
pub struct Refining {
    /// Move the last level onto the limit surface, with exact normals
    #[cfg_attr(feature = "clap", arg(long))]
    pub limit: bool,
    /// Where to subdivide [default: cpu]
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Backend>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub backend: Option<Backend>,
}

/// All that decides a cage's mesh at a level.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Subdivision {
    /// How many times.
    pub level: u32,
    /// How that is made.
    pub refining: Refining,
    /// What decides the surface.
    pub rules: Rules,
}

impl Subdivision {
    /// From its parts.
    pub fn new(level: u32, refining: Refining, rules: Rules) -> Self {
        Self { level, refining, rules }
    }

    /// Fails if a value is out of its range, or does not go with another.
    pub fn check(&self) -> Result<(), Problem> {
        Fineness::Level(self.level).check()?;
        if self.refining.limit && self.level == 0 {
            return Err(misuse("--limit needs --level 1 or more"));
        }
        self.rules.check()
    }

    /// The same without the choices that have no effect, which [`check`](Self::check) takes for mistakes. A panel's
    /// controls keep their values while they have none.
    pub fn tidied(mut self) -> Self {
        self.refining.limit &= self.level > 0;
        if self.rules.treat_as == Some(super::TreatAs::Surface) {
            self.rules = Rules {
                scheme: None,
                boundary: None,
                crease_method: None,
                uv_linear: None,
                sharpness: None,
                ..self.rules
            };
        }
        self.rules.sharpness = self.rules.sharpness.filter(|_| self.rules.sharpen().is_active());
        self
    }

    /// Whether the graphics device is asked for.
    pub fn is_on_gpu(&self) -> bool {
        self.refining.backend == Some(Backend::Gpu)
    }
}
