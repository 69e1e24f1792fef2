// Connects the controls with what they do.

import { apply, preview, setMark, share, toast } from "./actions.js";
import "./chart.js";
import "./keys.js";
import { catchUp, follow, togglePause } from "./live.js";
import { cancel, closest, find, findAll, fragment, load, loadAll, navigate, refresh } from "./regions.js";

/** Replaces an excerpt with the whole value, from the page that the link leads to. @param {HTMLElement} link */
async function expand(link) {
  const address = new URL(link.getAttribute("href") ?? "", location.href);
  const part = { "": "pane", row: "current", table: "rows" }[address.pathname.split("/")[2] ?? ""];
  link.ariaBusy = "true";
  const { content } = await fragment(`parts/${part}${address.search}`);
  const whole = content.getElementById(link.dataset.expand ?? "");
  if (whole) {
    link.closest(".field")?.replaceWith(whole);
    whole.tabIndex = -1;
    whole.focus({ preventScroll: true });
  } else {
    link.ariaBusy = null;
    toast(find("p", content)?.textContent ?? "The value is no longer there. Reload the page.");
  }
}

/** Replaces a button with the older entries that it stands for. @param {HTMLElement} button */
async function append(button) {
  if (button.ariaBusy) {
    return;
  }
  button.ariaBusy = "true";
  const { ok, content } = await fragment(button.dataset.append ?? "");
  button.ariaBusy = null;
  if (ok) {
    const first = find("a", content);
    const hadFocus = document.activeElement === button;
    button.closest("li")?.replaceWith(content);
    if (hadFocus) {
      first?.focus();
    }
  } else {
    toast(find("p", content)?.textContent ?? "");
  }
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

/** Stops the pane from following the latest transaction, once someone has begun to use it. */
function pin() {
  const pane = find("main:not([data-chosen]) .pane:not([aria-busy])");
  const address = pane && find("[data-address]", pane)?.dataset.address;
  if (address) {
    cancel(pane);
    history.replaceState(null, "", address);
    find("main")?.toggleAttribute("data-chosen", true);
    find(".pane h1 + .tag")?.remove();
    pane.dataset.src = `parts/pane${location.search}`;
  }
}

/** Marks the pane's transaction in the list, and lets a pane that follows catch up. @param {Event} event */
function matchPane(event) {
  const shown = find(".pane [data-shown]")?.dataset;
  findAll(".entry").forEach((entry) => (entry.ariaCurrent = entry.dataset.tx === shown?.shown ? "true" : null));
  const isBehind = Number(find(".entry")?.dataset.no ?? 0) > Number(shown?.no ?? 0);
  // A pane that has just come back empty would do so again.
  if (isBehind && (shown || !closest(event, ".pane"))) {
    refresh(find("main:not([data-chosen]) .pane:not([aria-busy])"));
  }
}

/** The first that matches what was clicked applies. @type {Record<string, (control: HTMLElement) => unknown>} */
const CLICKS = {
  "#live": togglePause,
  "#newer": catchUp,
  "#theme-switch": switchTheme,
  "[data-open]": (button) => document.querySelector(`dialog#${button.dataset.open}`)?.closest("dialog")?.showModal(),
  "[data-close]": (button) => button.closest("dialog")?.close(),
  "[data-preview]": preview,
  "[data-apply]": apply,
  "[data-copy], [data-download]": share,
  "[data-append]": append,
  "[data-expand]": expand,
  "[data-retry]": () => findAll("[data-region]:has(> .empty.error)").forEach((each) => void load(each)),
  "a[href]": (link) => navigate(link.getAttribute("href") ?? ""),
};

document.addEventListener("click", (event) => {
  findAll(".menu[open]").forEach((menu) => menu === closest(event, ".menu") || menu.removeAttribute("open"));
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) {
    return;
  }
  for (const [selector, action] of Object.entries(CLICKS)) {
    const control = closest(event, selector);
    if (control) {
      event.preventDefault();
      action(control);
      return;
    }
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  event.preventDefault();
  if (form.closest("#marking")) {
    void setMark(form);
    return;
  }
  const query = new URLSearchParams();
  new FormData(form).forEach((value, name) => value && query.append(name, String(value)));
  void navigate(`${form.getAttribute("action")}${query.size ? "?" : ""}${query}`);
});

document.addEventListener("change", (event) => {
  closest(event, "form select, form [type=checkbox]")?.closest("form")?.requestSubmit();
});

for (const type of ["pointerdown", "focusin", "wheel"]) {
  document.addEventListener(type, (event) => closest(event, ".pane") && pin(), { passive: true });
}

document.addEventListener("loaded", (event) => {
  matchPane(event);
  if (closest(event, "[data-region]:has(> [data-after])")) {
    follow();
  }
});
document.addEventListener("updated", matchPane);
document.addEventListener("navigated", follow);
document.addEventListener("visibilitychange", follow);
document.addEventListener("unreachable", () => toast("dbw does not answer. Start dbw ui again if it has ended."));
addEventListener("popstate", () => void navigate(location.href, false));

loadAll();
follow();
