// The screens, and the look that they share.
#pragma once

#include "view.h"

enum {
  PAGE = 0x080C10,
  SURFACE = 0x181C28,
  LINE = 0x303848,
  INK = 0xF0F0F8,
  MUTED = 0xA0A8B8,
  ACCENT = 0x9098F8,
  ACCENT_SOLID = 0x5860E0,
  GOOD = 0x58D090,
  AMBER = 0xF8B840,
  ON_AMBER = 0x201400,
  RED = 0xF88888,
  RED_SOLID = 0xD02830,
  RED_SOFT = 0x381418,
};

// Cards span the screen between the margins, and text stands within the inset.
enum { MARGIN = 12, CARD_WIDTH = SCREEN_WIDTH - 2 * MARGIN, INSET = 26, TEXT_WIDTH = SCREEN_WIDTH - 2 * INSET, RADIUS = 14 };

#define SMALL(colour, align) ((style_t){&font_small, colour, align})
#define BODY(colour, align) ((style_t){&font_body, colour, align})
#define TITLE(colour, align) ((style_t){&font_title, colour, align})
#define HUGE_FIGURE(colour, align) ((style_t){&font_huge, colour, align})
#define MONO(colour, align) ((style_t){&font_mono, colour, align})

// A short text, which lasts until the end of the expression that uses it.
typedef struct {
  char text[64];
} words_t;

words_t words(const char *format, ...) __attribute__((format(printf, 1, 2)));
words_t money_words(cost_t cost);
words_t span_words(uint32_t seconds);
const char *link_words(link_status_t status);

void draw_card(canvas_t *canvas, int y, int height, uint32_t colour);
void draw_button(canvas_t *canvas, const view_t *view, button_t button, uint32_t fill, style_t style, const char *label);

void draw_screen(canvas_t *canvas, const view_t *view);
void draw_overview(canvas_t *canvas, const view_t *view);
void draw_sessions(canvas_t *canvas, const view_t *view);
void draw_stats(canvas_t *canvas, const view_t *view);
void draw_approval(canvas_t *canvas, const view_t *view);
void draw_outcome(canvas_t *canvas, const view_t *view);
void draw_about(canvas_t *canvas, const view_t *view);
void draw_setup(canvas_t *canvas, const view_t *view);
void draw_calibration(canvas_t *canvas, const view_t *view);
