//! How many faces an export gets.

use planish::options::values;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Level,
    Tolerance,
    Triangles,
}

pub struct Fineness {
    kind: Kind,
    /// What has been typed for a tolerance, and for a budget.
    amounts: [String; 2],
}

impl Fineness {
    pub fn new() -> Self {
        Self { kind: Kind::Level, amounts: ["0.01%", "20000"].map(str::to_owned) }
    }

    /// `None` is the level on screen.
    pub fn chosen(&self) -> Result<Option<planish::Fineness>, &'static str> {
        match self.kind {
            Kind::Level => Ok(None),
            Kind::Tolerance => self.amounts[0].parse().map(planish::Fineness::Tolerance).map(Some),
            Kind::Triangles => values::count(&self.amounts[1]).map(planish::Fineness::Triangles).map(Some),
        }
    }

    /// While `path` is the name that was `proposed`, it follows the choice, since one that says the level would be wrong.
    pub fn show(&mut self, ui: &mut egui::Ui, level: u32, proposed: String, path: &mut String) {
        let before = self.kind;
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.kind, Kind::Level, format!("Level {level}"));
            for ((kind, label), amount) in [(Kind::Tolerance, "Tolerance"), (Kind::Triangles, "Triangles")]
                .into_iter()
                .zip(&mut self.amounts)
            {
                ui.add_space(8.0);
                ui.radio_value(&mut self.kind, kind, label);
                if ui.add(egui::TextEdit::singleline(amount).desired_width(64.0)).changed() {
                    self.kind = kind;
                }
            }
        });
        if let Err(advice) = self.chosen() {
            ui.colored_label(ui.visuals().error_fg_color, advice);
        }
        let other = proposed.replace(&format!("-level{level}."), "-smooth.");
        if self.kind != before && [&proposed, &other].contains(&&*path) {
            *path = if self.kind == Kind::Level { proposed } else { other };
        }
    }
}
