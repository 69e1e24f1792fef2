// Keyboard shortcuts. A control names its own key in data-key.

import { closest, find, findAll } from "./regions.js";

/** Chooses the next or the previous transaction. @param {number} step */
function move(step) {
  const entries = findAll(".entry");
  const focused = entries.findIndex((each) => each === document.activeElement);
  const current = focused >= 0 ? focused : entries.findIndex((each) => each.ariaCurrent);
  const isShown = find(".pane")?.checkVisibility();
  const next = entries[focused < 0 && !isShown ? 0 : current + step];
  if (next) {
    next.focus();
    // Where the list stands alone, the keys only move in it, and Enter opens.
    if (isShown) {
      next.click();
    }
  } else if (step > 0) {
    find(".entries .older button")?.click();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || find("dialog[open]")) {
    return;
  }
  const menu = find(".menu[open]");
  const field = closest(event, "input:not([type=checkbox]), select");
  const inList = closest(event, ".entries") !== null;
  if (event.key === "Escape" && (menu || field)) {
    menu?.removeAttribute("open");
    field?.blur();
    menu?.querySelector("summary")?.focus();
  } else if (field) {
    return;
  } else if (event.key === "j" || (inList && event.key === "ArrowDown")) {
    move(1);
  } else if (event.key === "k" || (inList && event.key === "ArrowUp")) {
    move(-1);
  } else {
    const control = findAll("[data-key]").find((each) => each.dataset.key === event.key);
    if (!control) {
      return;
    }
    control.focus();
    control.click();
    if (control.matches("summary") && control.parentElement) {
      find("input, button, a", control.parentElement)?.focus();
    }
  }
  event.preventDefault();
});
