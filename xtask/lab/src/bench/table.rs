use std::fmt;

use planish::grouped;
use serde_json::{Map, Value, json};

/// Rows of named figures. The first row gives the columns.
pub struct Table {
    pub title: String,
    pub rows: Vec<Map<String, Value>>,
}

impl Table {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), rows: Vec::new() }
    }

    /// Takes a JSON object.
    pub fn add(&mut self, row: Value) {
        self.rows.extend(row.as_object().cloned());
    }

    /// As the docs show it. What we aim for is of no use to their reader.
    pub fn without_targets(&self) -> Self {
        let mut rows = self.rows.clone();
        for row in &mut rows {
            row.retain(|column, _| column != "target" && column != "met");
        }
        Self { title: self.title.clone(), rows }
    }

    pub fn csv(&self) -> anyhow::Result<String> {
        let mut out = csv::Writer::from_writer(Vec::new());
        self.rows.iter().take(1).try_for_each(|row| out.write_record(row.keys()))?;
        self.rows.iter().try_for_each(|row| out.serialize(Vec::from_iter(row.values())))?;
        Ok(String::from_utf8(out.into_inner()?)?)
    }

    pub fn json(&self) -> Value {
        json!({ "title": self.title, "rows": self.rows })
    }
}

/// Counts in full, and measurements to about three digits.
fn cell(value: &Value) -> String {
    match (value.as_u64(), value.as_f64()) {
        (Some(count), _) => grouped(count),
        (_, Some(x)) if x >= 99.95 => grouped(x.round() as u64),
        (_, Some(x)) => format!("{x:.*}", if x >= 9.995 { 1 } else { 2 }),
        _ => value.as_str().unwrap_or_default().to_owned(),
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let columns: Vec<&str> = self.rows.iter().take(1).flat_map(Map::keys).map(String::as_str).collect();
        let rules: String = columns
            .iter()
            .map(|&name| if self.rows[0][name].is_string() { "---|" } else { "--:|" })
            .collect();
        writeln!(f, "{}\n\n| {} |\n|{rules}", self.title, columns.join(" | "))?;
        for row in &self.rows {
            let cells: Vec<String> =
                columns.iter().map(|&name| row.get(name).map(cell).unwrap_or_default()).collect();
            writeln!(f, "| {} |", cells.join(" | "))?;
        }
        Ok(())
    }
}
