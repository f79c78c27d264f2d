//! egui, set up for this window.

use egui::ViewportId;
use winit::window::Window;

pub fn input(window: &Window) -> egui_winit::State {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    // Ctrl+0 is a level here, and each animated frame would cost a slow adapter dearly.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        // Dim text and borderless controls are hard to tell from the panel.
        let widgets = &mut style.visuals.widgets;
        widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(185);
        widgets.inactive.fg_stroke.color = egui::Color32::from_gray(215);
        widgets.inactive.bg_stroke = egui::Stroke::new(1.0, egui::Color32::from_gray(95));
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        // Pure red is hard to read on grey.
        style.visuals.error_fg_color = egui::Color32::from_rgb(255, 135, 125);
    });
    egui_winit::State::new(context, ViewportId::ROOT, window, Some(window.scale_factor() as f32), None, None)
}
