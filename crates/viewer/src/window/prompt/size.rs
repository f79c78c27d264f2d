//! How large an export is.

const UNITS: [(&str, f64); 4] = [("mm", 0.001), ("cm", 0.01), ("in", 0.0254), ("m", 1.0)];

#[derive(Default)]
pub struct Size {
    /// What has been typed.
    length: String,
    /// An index into [`UNITS`].
    unit: usize,
}

impl Size {
    /// The length of the longest side, and its unit in metres. `None` is the model's own size.
    pub fn chosen(&self) -> Result<Option<(f64, f64)>, &'static str> {
        if self.length.trim().is_empty() {
            return Ok(None);
        }
        let length =
            self.length.trim().parse().ok().filter(|length: &f64| length.is_finite() && *length > 0.0);
        Ok(Some((length.ok_or("give a length above 0, such as 80 or 2.5")?, UNITS[self.unit].1)))
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        ui.horizontal(|ui| {
            ui.label("Longest side");
            ui.add(egui::TextEdit::singleline(&mut self.length).desired_width(64.0).hint_text("as it is"));
            for (number, (name, _)) in UNITS.into_iter().enumerate() {
                ui.radio_value(&mut self.unit, number, name);
            }
        });
        if let Err(advice) = self.chosen() {
            ui.colored_label(ui.visuals().error_fg_color, advice);
        }
    }
}
