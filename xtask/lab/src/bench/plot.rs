//! SVG plots of the tables.

use planish::grouped;

use super::table::Table;

/// Its title, and its ticks from first to last. Each has a position on an even scale, and a label.
struct Scale(&'static str, Vec<(f64, String)>);

impl Scale {
    /// Powers of ten that take in all of `logarithms`.
    fn of_powers(title: &'static str, logarithms: impl Iterator<Item = f64>) -> Self {
        let [low, high] = logarithms.fold([f64::MAX, f64::MIN], |[low, high], x| [low.min(x), high.max(x)]);
        let label = |power: i32| {
            if power < 0 {
                format!("{:.*}", -power as usize, 10f64.powi(power))
            } else {
                grouped(10u64.pow(power as u32))
            }
        };
        Self(
            title,
            (low.floor() as i32..=high.ceil() as i32).map(|power| (power.into(), label(power))).collect(),
        )
    }

    fn share(&self, position: f64) -> f64 {
        (position - self.1[0].0) / (self.1[self.1.len() - 1].0 - self.1[0].0).max(1.0)
    }
}

fn plot(across: &Scale, up: &Scale, lines: [(&str, Vec<[f64; 2]>); 2]) -> String {
    let x = |x: f64| 70.0 + 430.0 * across.share(x);
    let y = |y: f64| 290.0 - 255.0 * up.share(y);
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{text}</text>"#)
    };
    let mut parts = vec![label(20.0, 20.0, "start", up.0), label(285.0, 334.0, "middle", across.0)];
    for (position, text) in &up.1 {
        parts.push(format!(r##"<path d="M60 {:.0}H510" stroke="#ddd"/>"##, y(*position)));
        parts.push(label(52.0, y(*position) + 4.0, "end", text));
    }
    parts.extend(across.1.iter().map(|(position, text)| label(x(*position), 312.0, "middle", text)));
    for ((name, line), color) in lines.iter().zip(["#1f6fb2", "#c8551b"]) {
        let points: Vec<String> =
            line.iter().map(|point| format!("{:.1},{:.1}", x(point[0]), y(point[1]))).collect();
        parts.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="2.5"/>"#,
            points.join(" ")
        ));
        parts.extend(line.last().map(|end| label(x(end[0]) + 14.0, y(end[1]) + 4.0, "start", name)));
    }
    let head = r#"<svg xmlns="http://www.w3.org/2000/svg" width="620" height="345" font-family="sans-serif" font-size="14">"#;
    format!("{head}\n<rect width=\"620\" height=\"345\" fill=\"white\"/>\n{}\n</svg>\n", parts.join("\n"))
}

/// A point for each row that has both columns.
fn line(table: &Table, columns: [&str; 2], point: impl Fn(f64, f64) -> [f64; 2]) -> Vec<[f64; 2]> {
    table
        .rows
        .iter()
        .filter_map(|row| Some(point(row[columns[0]].as_f64()?, row[columns[1]].as_f64()?)))
        .collect()
}

/// From the table of levels, with OpenSubdiv's column.
pub fn faces_per_second(levels: &Table) -> String {
    let lines = [("Planish", "subdivide ms"), ("OpenSubdiv", "OpenSubdiv ms")].map(|(name, column)| {
        let rates = line(levels, ["faces", column], |faces, ms| [0.0, (faces / ms / 1e3).log10()]);
        (name, Vec::from_iter(rates.into_iter().zip(1..).map(|([_, rate], level)| [level.into(), rate])))
    });
    let across = Scale("level", lines[0].1.iter().map(|point| (point[0], point[0].to_string())).collect());
    let rates = lines.iter().flat_map(|line| &line.1).map(|point| point[1]);
    plot(&across, &Scale::of_powers("million faces a second, cold", rates), lines)
}

/// From the table that sets levels beside tolerances.
pub fn error_by_triangles(errors: &Table) -> String {
    let columns = [
        ("tolerances", ["triangles to that tolerance", "their error"]),
        ("levels", ["its triangles", "its error"]),
    ];
    let lines = columns.map(|(name, columns)| {
        (name, line(errors, columns, |triangles, error| [triangles.log10(), error.log10() - 2.0]))
    });
    let scale = |title, axis: usize| {
        Scale::of_powers(title, lines.iter().flat_map(|line| &line.1).map(|point| point[axis]))
    };
    plot(&scale("triangles", 0), &scale("greatest error, % of the diagonal", 1), lines)
}
