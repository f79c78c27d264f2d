//! What a call is given.

use bytemuck::Pod;
use planish::Problem;
use planish::options::values::misuse;
use planish::options::{Keyword, Keywords};

/// An array of bytes that is aligned for any 32-bit number.
#[derive(Default)]
pub struct Bytes {
    words: Vec<u32>,
    length: usize,
}

impl Bytes {
    pub fn zeroed(length: usize) -> Option<Self> {
        let words = bytemuck::try_zeroed_vec(length.div_ceil(size_of::<u32>())).ok()?;
        Some(Self { words, length })
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.as_ref()).into_owned()
    }

    /// As numbers of 32 bits, or as arrays of those. `name` is for the message.
    pub fn numbers<T: Pod>(self, name: &str) -> Result<Vec<T>, Problem> {
        let width = size_of::<T>() / size_of::<u32>();
        if !self.words.len().is_multiple_of(width) {
            return Err(misuse(format!(
                "{name} has {} numbers, and must have a multiple of {width}",
                self.words.len()
            )));
        }
        Ok(bytemuck::cast_vec(self.words.into_boxed_slice().into_vec()))
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

/// Named arrays. A name may come several times, and each array is taken once.
pub struct Request {
    arrays: Vec<(String, Bytes)>,
    /// As JavaScript spells them.
    option_names: Vec<String>,
    pub options: Keywords,
}

/// The field of an option: `maxEdge` is `max_edge`. Python cannot have a keyword `as`, so that is `as_`.
fn field_of(option: &str) -> String {
    let mut field = String::new();
    for letter in option.chars() {
        field.extend(letter.is_ascii_uppercase().then_some('_'));
        field.push(letter.to_ascii_lowercase());
    }
    if option == "as" { "as_".to_owned() } else { field }
}

impl Request {
    /// Names and values come in turn. The name of an option has a dash before it, and comes once for each item of a list.
    pub fn new(given: Vec<Bytes>) -> Self {
        let mut arrays = Vec::new();
        let mut option_names = Vec::new();
        let mut keywords: Vec<Keyword> = Vec::new();
        let mut given = given.into_iter();
        while let Some((name, value)) = given.next().map(|name| name.text()).zip(given.next()) {
            let Some(option) = name.strip_prefix('-') else {
                arrays.push((name, value));
                continue;
            };
            let text = value.text();
            let name = field_of(option);
            if let Some(list) = keywords.last_mut().filter(|last| last.name == name) {
                list.items.push(text.into());
            } else {
                let spelling = format!("{option}: {text}");
                keywords.push(Keyword { name, spelling, truth: text.parse().ok(), items: vec![text.into()] });
                option_names.push(option.to_owned());
            }
        }
        // They are taken from the end.
        arrays.reverse();
        Self { arrays, option_names, options: Keywords::new(keywords) }
    }

    /// Fails if an option was given that nothing has taken.
    pub fn finish_options(&self) -> Result<(), Problem> {
        match self.option_names.iter().find(|name| !self.options.known().contains(&&*field_of(name))) {
            Some(name) => Err(misuse(format!("there is no option {name} here"))),
            None => Ok(()),
        }
    }

    /// The first array of a name.
    pub fn take(&mut self, name: &str) -> Option<Bytes> {
        let place = self.arrays.iter().rposition(|(other, _)| other == name)?;
        Some(self.arrays.remove(place).1)
    }

    pub fn text(&mut self, name: &str) -> Result<String, Problem> {
        self.take(name).map(|bytes| bytes.text()).ok_or_else(|| misuse(format!("{name} is missing")))
    }

    /// A whole number, which is given as text.
    pub fn count(&mut self, name: &str) -> Result<u32, Problem> {
        self.text(name)?.parse().map_err(|_| misuse(format!("{name} must be a whole number, 0 or more")))
    }

    pub fn optional<T: Pod>(&mut self, name: &str) -> Result<Option<Vec<T>>, Problem> {
        self.take(name).map(|bytes| bytes.numbers(name)).transpose()
    }

    /// An array that is not given is empty.
    pub fn numbers<T: Pod>(&mut self, name: &str) -> Result<Vec<T>, Problem> {
        Ok(self.optional(name)?.unwrap_or_default())
    }
}
