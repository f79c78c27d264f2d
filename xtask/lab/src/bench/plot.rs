//! An SVG plot of faces per second by level.

use super::table::Table;

/// From the table of levels, with OpenSubdiv's column. The vertical scale is logarithmic, from 1 to 1,000.
pub fn faces_per_second(levels: &Table) -> String {
    let x = |level: usize| 70.0 + 430.0 * (level - 1) as f64 / (levels.rows.len().max(3) - 2) as f64;
    let y = |millions: f64| 290.0 - 85.0 * millions.max(1.0).log10();
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{text}</text>"#)
    };
    let mut parts = vec![
        label(20.0, 20.0, "start", "million faces a second, cold"),
        label(285.0, 334.0, "middle", "level"),
    ];
    for millions in [1.0, 10.0, 100.0, 1000.0] {
        parts.push(format!(r##"<path d="M60 {:.0}H510" stroke="#ddd"/>"##, y(millions)));
        parts.push(label(52.0, y(millions) + 4.0, "end", &millions.to_string()));
    }
    parts.extend((1..levels.rows.len()).map(|level| label(x(level), 312.0, "middle", &level.to_string())));
    for (name, column, color) in
        [("Planish", "subdivide ms", "#1f6fb2"), ("OpenSubdiv", "OpenSubdiv ms", "#c8551b")]
    {
        let rates = levels.rows.iter().enumerate().filter_map(|(level, row)| {
            Some((x(level), y(row["faces"].as_f64()? / row[column].as_f64()? / 1e3)))
        });
        let points: Vec<String> = rates.clone().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        parts.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="2.5"/>"#,
            points.join(" ")
        ));
        parts.extend(rates.rev().take(1).map(|(x, y)| label(x + 14.0, y + 4.0, "start", name)));
    }
    let head = r#"<svg xmlns="http://www.w3.org/2000/svg" width="620" height="345" font-family="sans-serif" font-size="14">"#;
    format!("{head}\n<rect width=\"620\" height=\"345\" fill=\"white\"/>\n{}\n</svg>\n", parts.join("\n"))
}
