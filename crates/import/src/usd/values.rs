//! A prim's attributes at one time, in whatever precision they were written.

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::Result;
use openusd::sdf::{Path, Value};
use openusd::usd::{Attribute, Prim, Stage, TimeCode};

use super::plain;
use super::syntax::{ascii_name, check_name};

#[derive(Clone)]
pub(super) struct Timed {
    pub prim: Prim,
    /// With none, it has the values that lie outside time.
    time: Option<f64>,
    /// Whether it is [read straight from its layer](plain).
    is_plain: bool,
    /// Those of its properties. Asking the stage for one takes long, and most that we ask for are not there.
    names: OnceCell<Rc<[String]>>,
    /// Each layer and path that has something to say of it.
    specs: OnceCell<Rc<[(String, Path)]>>,
}

/// Numbers of any type, one after another. A quaternion's real part comes last.
#[allow(clippy::wildcard_enum_match_arm, reason = "the others are not numbers")]
pub(super) fn numbers(value: Value) -> Vec<f64> {
    macro_rules! flat {
        ($($($one:ident $many:ident)|+ => $fields:tt),+) => {
            match value {
                $($(Value::$one(item) => flat!(@ item $fields).to_vec(),
                Value::$many(items) => items.iter().flat_map(|item| flat!(@ item $fields)).collect(),)+)+
                Value::IntVec(items) => items.into_iter().map(f64::from).collect(),
                Value::UintVec(items) => items.into_iter().map(f64::from).collect(),
                Value::Int64Vec(items) => items.into_iter().map(|item| item as f64).collect(),
                Value::HalfVec(items) => items.into_iter().map(f64::from).collect(),
                Value::FloatVec(items) => items.into_iter().map(f64::from).collect(),
                Value::DoubleVec(items) => items,
                Value::Matrix4d(matrix) => matrix.0.to_vec(),
                Value::Matrix4dVec(items) => items.iter().flat_map(|matrix| matrix.0).collect(),
                Value::Bool(flag) => vec![f64::from(flag)],
Value::BoolVec(flags) => flags.into_iter().map(f64::from).collect(),
                other => other.cast::<f64>().into_iter().collect(),
            }
        };
        (@ $item:ident [$($field:ident)+]) => { [$(f64::from($item.$field)),+] };
    }
    flat! {
        Vec2h Vec2hVec | Vec2f Vec2fVec | Vec2d Vec2dVec => [x y],
        Vec3h Vec3hVec | Vec3f Vec3fVec | Vec3d Vec3dVec => [x y z],
        Vec4h Vec4hVec | Vec4f Vec4fVec | Vec4d Vec4dVec | Quath QuathVec | Quatf QuatfVec | Quatd QuatdVec => [x y z w]
    }
}

/// The value of a spline, as the text parser gives one. Between two knots it is that of the first if that is held,
/// and otherwise on the line between them. `None` if it is on a curve there.
fn on_spline(spline: &Value, time: f64) -> Option<f64> {
    let member = |value: &Value, name: &str| value.try_as_dictionary_ref()?.get(name).cloned();
    let knot = |knot: &Value| {
        let [time, value] = ["time", "value"].map(|name| member(knot, name)?.cast::<f64>().ok());
        Some((time?, value?, member(knot, "nextInterpolationMode")?.cast::<String>().ok()?))
    };
    let mut knots: Vec<_> = member(spline, "knots")?.try_as_value_vec()?.iter().filter_map(knot).collect();
    knots.sort_by(|a, b| a.0.total_cmp(&b.0));
    let next = knots.partition_point(|knot| knot.0 <= time);
    let (start, value, mode) = knots.get(next.saturating_sub(1))?;
    match knots.get(next).filter(|_| next > 0 && *start < time && mode != "held") {
        None => Some(*value),
        Some((end, last, _)) => {
            (mode == "linear").then(|| value + (last - value) * (time - start) / (end - start))
        }
    }
}

/// Text that we have written, with its quotes and backslashes again. The parser of text leaves their escapes in.
fn unescaped(text: &str) -> String {
    text.replace(r"\042", "\"").replace(r"\134", "\\")
}

impl Timed {
    pub(super) fn new(prim: Prim, time: Option<f64>) -> Self {
        Self { prim, time, is_plain: false, names: OnceCell::new(), specs: OnceCell::new() }
    }

    fn under(parent_is_plain: bool, prim: Prim, time: Option<f64>) -> Self {
        Self {
            is_plain: parent_is_plain && plain::is_plain(prim.stage(), prim.path()),
            ..Self::new(prim, time)
        }
    }

    /// A stage's root prims.
    pub(super) fn roots(stage: &Stage, time: Option<f64>) -> Result<impl Iterator<Item = Self>> {
        let is_plain = plain::is_one_layer(stage);
        Ok(stage
            .root_prims()?
            .into_iter()
            .map(move |name| Self::under(is_plain, stage.prim(format!("/{name}")), time)))
    }

    pub(super) fn children(&self) -> Result<impl Iterator<Item = Self>> {
        let prims = if self.is_plain {
            let names = plain::names(self.prim.stage(), self.prim.path(), "primChildren")?;
            let child = |name: &String| {
                check_name(name)
                    .map(|()| self.prim.stage().prim([self.prim.path().as_str(), "/", name].concat()))
            };
            names.iter().map(child).collect::<Result<_, _>>()?
        } else {
            self.prim.children()?
        };
        Ok(prims.into_iter().map(|prim| Self::under(self.is_plain, prim, self.time)))
    }

    /// Such a prim has no variants, and nothing else to compose.
    pub(super) fn is_plain(&self) -> bool {
        self.is_plain
    }

    pub(super) fn is_instance(&self) -> Result<bool> {
        Ok(!self.is_plain && self.prim.is_instance()?)
    }

    /// The path of one of its attributes, if the prim is plain and the attribute never changes.
    fn constant(&self, name: &str) -> Result<Option<Path>> {
        check_name(name)?;
        if !self.is_plain || !name.is_ascii() || name.is_empty() {
            return Ok(None);
        }
        let path = Path::from([self.prim.path().as_str(), ".", name].concat());
        Ok(Some(path).filter(|path| !plain::has_field(self.prim.stage(), path, "timeSamples")))
    }

    /// The name of an attribute's type.
    pub(super) fn type_of(&self, name: &str) -> Result<Option<String>> {
        let Some(path) = self.constant(name)? else {
            return Ok(self.attribute(name)?.type_name()?.map(String::from));
        };
        Ok(plain::field(self.prim.stage(), &path, "typeName")?.and_then(|kind| kind.cast().ok()))
    }

    /// The same prim at another time code.
    pub(super) fn at_time(&self, time: f64) -> Self {
        Self { time: Some(time), ..self.clone() }
    }

    /// The time codes at which any of some attributes has a sample.
    pub(super) fn sample_times<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<f64>> {
        let mut times = Vec::new();
        for name in names {
            if self.has(name)?
                && self.constant(name)?.is_none()
                && self.attribute(name)?.value_might_be_time_varying()?
            {
                times.extend(self.attribute(name)?.time_sample_times()?);
            }
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok(times)
    }

    /// What people call it. That is the last part of its path, unless USD did not allow their name there.
    pub(super) fn name(&self) -> Result<String> {
        let in_path = self.prim.path().name().unwrap_or_default();
        let shown =
            self.opinions("displayName")?.into_iter().next().and_then(|name| name.cast::<String>().ok());
        let letters = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        Ok(shown
            .map(|shown| unescaped(&shown))
            .filter(|shown| !shown.is_empty() && letters(in_path).starts_with(&letters(shown)))
            .unwrap_or_else(|| in_path.to_owned()))
    }

    /// Each layer and path that has something to say of it, the strongest first.
    pub(super) fn specs(&self) -> Result<&[(String, Path)]> {
        if let Some(specs) = self.specs.get() {
            return Ok(specs);
        }
        let specs = if self.is_plain {
            [(self.prim.stage().root_layer().identifier().to_owned(), self.prim.path().clone())].into()
        } else {
            self.prim.prim_stack()?.into()
        };
        Ok(self.specs.get_or_init(|| specs))
    }

    pub(super) fn at(&self, prim: Prim) -> Self {
        Self::new(prim, self.time)
    }

    /// Those of its properties.
    pub(super) fn names(&self) -> Result<&[String]> {
        if let Some(names) = self.names.get() {
            return Ok(names);
        }
        let names = if self.is_plain {
            plain::names(self.prim.stage(), self.prim.path(), "propertyChildren")?.into()
        } else {
            self.prim.property_names()?.into_iter().map(String::from).collect()
        };
        Ok(self.names.get_or_init(|| names))
    }

    pub(super) fn has(&self, name: &str) -> Result<bool> {
        check_name(name)?;
        Ok(self.names()?.iter().any(|known| known == name))
    }

    /// Its type. This is the first thing asked of any prim, so its name is checked here.
    pub(super) fn kind(&self) -> Result<String> {
        check_name(self.prim.path().as_str())?;
        if self.is_plain {
            let kind = plain::field(self.prim.stage(), self.prim.path(), "typeName")?;
            return Ok(kind.and_then(|kind| kind.cast().ok()).unwrap_or_default());
        }
        Ok(self.prim.type_name()?.map(String::from).unwrap_or_default())
    }

    pub(super) fn attribute(&self, name: &str) -> Result<Attribute> {
        check_name(name)?;
        let attribute = self.prim.attribute(name);
        let is_respelled = !name.is_ascii() && !self.has(name)?;
        Ok(if is_respelled { self.prim.attribute(ascii_name(name)) } else { attribute })
    }

    pub(super) fn value(&self, name: &str) -> Result<Option<Value>> {
        if name.is_ascii() && !self.has(name)? {
            return Ok(None);
        }
        let value = self
            .constant(name)?
            .map(|path| plain::field(self.prim.stage(), &path, "default"))
            .transpose()?
            .flatten();
        // The stage knows what a block means, and where an asset is.
        let is_literal = |value: &Value| {
            !matches!(value, Value::None | Value::ValueBlock | Value::AssetPath(_) | Value::AssetPathVec(_))
        };
        if let Some(value) = value.filter(is_literal) {
            return Ok(Some(value));
        }
        self.attribute(name)?.get_at(self.time.map(TimeCode::from))
    }

    /// Some metadata of an attribute.
    pub(super) fn note(&self, name: &str, key: &str) -> Result<Option<Value>> {
        if let Some(path) = self.constant(name)? {
            return plain::field(self.prim.stage(), &path, key);
        }
        self.attribute(name)?.get_metadata(key)
    }

    /// How a primvar is laid out, if it says.
    pub(super) fn interpolation(&self, name: &str) -> Result<Option<String>> {
        Ok(self.note(name, "interpolation")?.and_then(|value| value.cast().ok()))
    }

    /// Whether an attribute is a spline, and if so its value, where that can be worked out.
    pub(super) fn spline(&self, name: &str) -> Result<Option<Option<f64>>> {
        Ok(self.note(name, "spline")?.map(|spline| on_spline(&spline, self.time.unwrap_or(0.0))))
    }

    /// The time codes of the knots of an attribute, if it is a spline.
    pub(super) fn knot_times(&self, name: &str) -> Result<Vec<f64>> {
        let member = |value: &Value, name: &str| value.try_as_dictionary_ref()?.get(name).cloned();
        let knots =
            self.note(name, "spline")?.and_then(|spline| member(&spline, "knots")?.try_as_value_vec());
        Ok(knots.iter().flatten().filter_map(|knot| member(knot, "time")?.cast().ok()).collect())
    }

    /// Each layer's opinion of some metadata of the prim, the strongest first.
    pub(super) fn opinions(&self, key: &str) -> Result<Vec<Value>> {
        if self.is_plain {
            return Ok(Vec::from_iter(plain::field(self.prim.stage(), self.prim.path(), key).ok().flatten()));
        }
        let opinion = |(layer, path): &(String, Path)| {
            Some(self.prim.stage().layer(layer)?.data().try_field(path, key).ok()??.into_owned())
        };
        Ok(self.specs()?.iter().filter_map(opinion).collect())
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<f64>> {
        Ok(self.numbers(name)?.first().copied())
    }

    /// An array of tokens or strings.
    pub(super) fn words(&self, name: &str) -> Result<Vec<String>> {
        let words = match self.value(name)? {
            Some(Value::TokenVec(words)) => words.into_iter().map(String::from).collect(),
            Some(Value::StringVec(words)) => words,
            _ => Vec::new(),
        };
        Ok(if name.starts_with("planish:") {
            words.iter().map(|word| unescaped(word)).collect()
        } else {
            words
        })
    }

    /// The prim that a relationship names first.
    pub(super) fn target(&self, name: &str) -> Result<Option<Self>> {
        let path = self.prim.relationship(name).targets()?.into_iter().next();
        Ok(path.map(|path| self.at(self.prim.stage().prim(path))))
    }

    /// A token or a string, or nothing.
    pub(super) fn word(&self, name: &str) -> Result<String> {
        let word: String = self.value(name)?.and_then(|value| value.cast().ok()).unwrap_or_default();
        Ok(if name.starts_with("planish:") { unescaped(&word) } else { word })
    }

    pub(super) fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.value(name)?.map(numbers).unwrap_or_default())
    }

    /// The same for what changes smoothly. The parser of text takes a sample such as `360` for an integer, and would hold it.
    pub(super) fn real_numbers(&self, name: &str) -> Result<Vec<f64>> {
        let numbers = self.numbers(name)?;
        let Some(time) = self.time else { return Ok(numbers) };
        if numbers.len() != 1 || self.constant(name)?.is_some() {
            return Ok(numbers);
        }
        let Some((start, end)) =
            self.attribute(name)?.bracketing_time_samples(time)?.filter(|(start, end)| start < end)
        else {
            return Ok(numbers);
        };
        Ok(match (self.at_time(start).number(name)?, self.at_time(end).number(name)?) {
            (Some(first), Some(last)) => vec![first + (last - first) * (time - start) / (end - start)],
            _ => numbers,
        })
    }

    /// The first `N` numbers of each value, which may have more, as a UV with a depth has.
    #[allow(clippy::wildcard_enum_match_arm, reason = "the others are as wide as is asked")]
    pub(super) fn vectors<const N: usize>(&self, name: &str) -> Result<Vec<[f64; N]>> {
        let Some(value) = self.value(name)? else { return Ok(Vec::new()) };
        let width = match value {
            Value::Vec3hVec(_) | Value::Vec3fVec(_) | Value::Vec3dVec(_) => N.max(3),
            Value::Vec4hVec(_) | Value::Vec4fVec(_) | Value::Vec4dVec(_) => N.max(4),
            _ => N,
        };
        Ok(numbers(value).chunks_exact(width).filter_map(|value| value.first_chunk().copied()).collect())
    }

    /// A negative one becomes one past any end, and is reported with those.
    pub(super) fn indices(&self, name: &str) -> Result<Vec<u32>> {
        const NEGATIVE: u32 = u32::MAX - 1;
        Ok(match self.value(name)? {
            None => Vec::new(),
            Some(Value::IntVec(indices)) => {
                indices.into_iter().map(|index| u32::try_from(index).unwrap_or(NEGATIVE)).collect()
            }
            Some(other) => numbers(other)
                .into_iter()
                .map(|index| if index < 0.0 { NEGATIVE } else { index as u32 })
                .collect(),
        })
    }

    /// Whether it is a definition, and is switched on. Those above it are not asked, which the stage would do.
    pub(super) fn is_present(&self) -> Result<bool> {
        let is_active = self.opinions("active")?.first() != Some(&Value::Bool(false));
        let specifier = if self.is_plain {
            self.opinions("specifier")?.pop().and_then(Value::try_as_specifier)
        } else {
            self.prim.specifier()?
        };
        Ok(is_active && specifier == Some(openusd::sdf::Specifier::Def))
    }

    /// The path that all its instances share.
    pub(super) fn shared_path(&self) -> Result<Path> {
        let shared = if self.is_plain { None } else { self.prim.prim_in_prototype()? };
        Ok(shared.as_ref().unwrap_or(&self.prim).path().clone())
    }
}
