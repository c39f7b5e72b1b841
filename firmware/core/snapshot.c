#include "snapshot.h"

#include <string.h>

#include "font.h"
#include "json.h"
#include "text.h"

#define READ_TEXT(field, object, key) text_copy(field, sizeof(field), json_text(object, key))
#define SECONDS_PER_DAY 86400

static bool is_set(const cJSON *object, const char *key) { return cJSON_IsTrue(json_get(object, key)); }

static void read_session(session_t *session, const cJSON *object) {
  static const char *const names[] = {"Idle", "Active", "Waiting", "Completed", "Error"};
  READ_TEXT(session->provider, object, "p");
  READ_TEXT(session->alias, object, "a");
  READ_TEXT(session->doing, object, "d");
  for (size_t i = 0; i < COUNT(names); i++) {
    if (strcmp(json_text(object, "s"), names[i]) == 0) session->status = (status_t)i;
  }
  session->cost.cents = json_scaled(json_get(object, "c"), 0.01);
  session->cost.is_partial = is_set(object, "o");
  session->since = json_count(object, "e");
}

static void read_limit(limit_t *limit, const cJSON *object) {
  READ_TEXT(limit->name, object, "n");
  limit->percent = json_count(object, "u");
  limit->resets_at = json_count(object, "r");
}

static void read_figures(snapshot_t *snapshot, const cJSON *object) {
  snapshot->working = json_count(object, "a");
  snapshot->idle = json_count(object, "i");
  snapshot->waiting = json_count(object, "n");
  snapshot->gates = json_count(object, "g");
  snapshot->requests = json_count(object, "q");
  snapshot->kilotokens = json_count(object, "t");
  snapshot->cache_percent = json_count(object, "r");
  snapshot->cache_breaks = json_count(object, "b");
  snapshot->runs_out_at = json_count(object, "x");
  snapshot->today.cents = json_scaled(json_get(object, "d"), 100);
  snapshot->today.is_partial = is_set(object, "o");
  snapshot->cents_per_hour = json_scaled(json_get(object, "h"), 100);
  snapshot->is_away = is_set(object, "y");
  for (int day = 0; day < DAYS_SHOWN; day++) snapshot->cents_by_day[day] = json_scaled(cJSON_GetArrayItem(json_get(object, "w"), day), 100);
}

// Nothing is allowed that this screen cannot show exactly.
static void read_gate(gate_t *gate, const cJSON *object) {
  READ_TEXT(gate->id, object, "i");
  READ_TEXT(gate->alias, object, "p");
  READ_TEXT(gate->reason, object, "r");
  READ_TEXT(gate->note, object, "n");
  bool is_exact = READ_TEXT(gate->summary, object, "q") && font_has_all(&font_mono, gate->summary);
  is_exact &= READ_TEXT(gate->tool, object, "t") && font_has_all(&font_small, gate->tool) && font_width(&font_small, gate->tool) <= TOOL_WIDTH;
  gate->expires_at = json_count(object, "x");
  gate->is_dangerous = is_set(object, "d");
  if (strcmp(json_text(object, "a"), gate->is_dangerous ? "hold" : "tap") != 0) return;
  if (is_exact) {
    gate->allow = gate->is_dangerous ? ALLOW_BY_HOLD : ALLOW_BY_TAP;
  } else {
    text_copy(gate->note, sizeof gate->note, "This screen cannot show all of it");
  }
}

static bool is_valid(const cJSON *root) {
  const cJSON *gate = json_get(root, "g");
  const char *id = json_text(gate, "i"); // it goes into an address
  bool has_sound_gate = !gate || cJSON_IsNull(gate) || (*id && strlen(id) < sizeof((gate_t){0}.id) && text_is_plain(id, "-_"));
  return strcmp(json_text(root, "v"), "1") == 0 && cJSON_IsNumber(json_get(root, "ts")) && cJSON_IsArray(json_get(root, "s")) &&
         cJSON_IsObject(json_get(root, "m")) && has_sound_gate;
}

static void read_snapshot(snapshot_t *snapshot, const cJSON *root) {
  memset(snapshot, 0, sizeof *snapshot);
  snapshot->made_at = json_count(root, "ts");
  snapshot->order = snapshot->made_at * 1000u + json_count(root, "ms");
  const cJSON *zone = json_get(root, "z");
  snapshot->zone = (int32_t)(json_scaled(zone, 1) % SECONDS_PER_DAY) - (int32_t)(json_scaled(zone, -1) % SECONDS_PER_DAY);
  const cJSON *item;
  cJSON_ArrayForEach (item, json_get(root, "s")) {
    if (snapshot->session_count < MAX_SESSIONS) read_session(&snapshot->sessions[snapshot->session_count++], item);
  }
  cJSON_ArrayForEach (item, json_get(root, "l")) {
    if (snapshot->limit_count < MAX_LIMITS) read_limit(&snapshot->limits[snapshot->limit_count++], item);
  }
  read_figures(snapshot, json_get(root, "m"));
  read_gate(&snapshot->gate, json_get(root, "g"));
}

bool snapshot_parse(snapshot_t *snapshot, const char *text, size_t length) {
  cJSON *root = json_read(text, length);
  bool is_good = is_valid(root);
  if (is_good) read_snapshot(snapshot, root);
  cJSON_Delete(root);
  return is_good;
}
