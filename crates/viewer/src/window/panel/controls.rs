//! The kinds of row that the panel is made of.

use egui::{CollapsingHeader, ComboBox, Grid, Slider, Ui};
use planish_mesh::Choice;

pub fn choose<T: Choice>(ui: &mut Ui, label: &str, value: &mut T) {
    ui.label(label);
    ComboBox::from_id_salt(label).selected_text(value.name()).width(150.0).show_ui(ui, |ui| {
        for &choice in T::ALL {
            ui.selectable_value(value, choice, choice.name());
        }
    });
    ui.end_row();
}

pub fn choose_or<T: Choice>(ui: &mut Ui, label: &str, value: &mut Option<T>, otherwise: &str) {
    ui.label(label);
    ComboBox::from_id_salt(label)
        .selected_text(value.map_or(otherwise, |chosen| chosen.name()))
        .width(150.0)
        .show_ui(ui, |ui| {
            ui.selectable_value(value, None, otherwise);
            for &choice in T::ALL {
                ui.selectable_value(value, Some(choice), choice.name());
            }
        });
    ui.end_row();
}

/// A slider with a box that turns it on. Moving it turns it on too.
pub fn optional_slider(ui: &mut Ui, label: &str, value: &mut Option<f32>, [usual, most]: [f32; 2]) {
    let mut is_on = value.is_some();
    let mut number = value.unwrap_or(usual);
    ui.checkbox(&mut is_on, label);
    is_on |= ui.add(Slider::new(&mut number, 0.0..=most).clamping(egui::SliderClamping::Edits)).changed();
    ui.end_row();
    *value = is_on.then_some(number);
}

/// A count may follow the title's name, after a space.
pub fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(egui::RichText::new(title).strong())
        .id_salt(title.split(' ').next())
        .default_open(is_open)
        .show_unindented(ui, contents);
    ui.separator();
}

pub fn table(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(84.0).show(ui, rows);
}

pub fn slider(ui: &mut Ui, label: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) {
    ui.label(label);
    ui.add(Slider::new(value, range).clamping(egui::SliderClamping::Edits));
    ui.end_row();
}

/// The colour is in sRGB. Returns whether it was changed.
pub fn color_button(ui: &mut Ui, color: &mut [f32]) -> bool {
    let mut bytes = [0, 1, 2].map(|channel| (color[channel] * 255.0).round() as u8);
    let is_changed = ui.color_edit_button_srgb(&mut bytes).changed();
    if is_changed {
        color[..3].copy_from_slice(&bytes.map(|channel| f32::from(channel) / 255.0));
    }
    ui.end_row();
    is_changed
}

/// A colour with a box that turns it on. Changing it turns it on too.
pub fn optional_color(ui: &mut Ui, label: &str, value: &mut Option<[f32; 3]>, usual: [f32; 3]) {
    let mut is_on = value.is_some();
    let mut color = value.unwrap_or(usual);
    ui.checkbox(&mut is_on, label);
    is_on |= color_button(ui, &mut color);
    *value = is_on.then_some(color);
}

/// A list that may be long, of which only the rows in view are laid out.
pub fn rows(ui: &mut Ui, count: usize, mut row: impl FnMut(&mut Ui, std::ops::Range<usize>)) {
    egui::ScrollArea::vertical().max_height(160.0).auto_shrink([false, true]).show_rows(
        ui,
        ui.spacing().interact_size.y,
        count,
        |ui, range| row(ui, range),
    );
}
