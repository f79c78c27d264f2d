//! The elements of an XML file, one after another, by their names without a prefix.

use std::str::FromStr;

use planish_mesh::Problem;
use quick_xml::events::{BytesStart, Event};

use crate::context::malformed;

pub(super) struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    pub(super) fn name(&self) -> &[u8] {
        self.0.local_name().into_inner()
    }

    fn with_value<T>(&self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>, Problem> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            if attribute.key.local_name().into_inner() == name.as_bytes() {
                let text = String::from_utf8_lossy(&attribute.value);
                let bad = || {
                    malformed(format!(
                        "{:?} is no value for {name}",
                        text.chars().take(40).collect::<String>()
                    ))
                };
                return read(&text).map(Some).ok_or_else(bad);
            }
        }
        Ok(None)
    }

    pub(super) fn text(&self, name: &str) -> Result<Option<String>, Problem> {
        self.with_value(name, |text| Some(quick_xml::escape::unescape(text).ok()?.into_owned()))
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.with_value(name, |text| text.trim().parse().ok())
    }

    pub(super) fn required<T: FromStr>(&self, name: &str) -> Result<T, Problem> {
        self.number(name)?
            .ok_or_else(|| malformed(format!("a {} has no {name}", String::from_utf8_lossy(self.name()))))
    }

    /// Whole numbers, with spaces between them.
    pub(super) fn numbers(&self, name: &str) -> Result<Vec<u32>, Problem> {
        let numbers =
            self.with_value(name, |text| text.split_whitespace().map(|word| word.parse().ok()).collect())?;
        Ok(numbers.unwrap_or_default())
    }

    /// Twelve numbers.
    pub(super) fn transform(&self) -> Result<Option<glam::DAffine3>, Problem> {
        self.with_value("transform", |text| {
            let numbers: Vec<f64> =
                text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
            Some(glam::DAffine3::from_cols_array(&numbers.try_into().ok()?))
        })
    }

    /// `#RRGGBB` or `#RRGGBBAA`, as sRGB and opacity.
    pub(super) fn color(&self, name: &str) -> Result<[f32; 4], Problem> {
        let color = self.with_value(name, |text| {
            let digits = text.trim().trim_start_matches('#');
            let number = u32::from_str_radix(digits, 16).ok()?;
            let bytes = match digits.len() {
                6 => (number << 8 | 0xff).to_be_bytes(),
                8 => number.to_be_bytes(),
                _ => return None,
            };
            Some(bytes.map(|byte| f32::from(byte) / 255.0))
        })?;
        Ok(color.unwrap_or([1.0; 4]))
    }
}

pub(super) fn each_element(
    text: &str,
    mut take: impl FnMut(&Element) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0;
    loop {
        let event = reader.read_event().map_err(|error| malformed(format!("its XML is damaged: {error}")))?;
        depth += i64::from(matches!(event, Event::Start(_))) - i64::from(matches!(event, Event::End(_)));
        if let Event::Start(start) | Event::Empty(start) = event {
            take(&Element(start))?;
        } else if event == Event::Eof {
            return if depth == 0 { Ok(()) } else { Err(malformed("its XML is cut off")) };
        }
    }
}
