// Pointing at the chart tells a bar's count. Dragging over it, or clicking a bar, chooses a range.

import { closest, find, navigate } from "./regions.js";

/** The bar at which a drag began. */
let anchor = -1;

/** @param {HTMLElement} chart @param {PointerEvent} event */
function barsAt(chart, event) {
  const bars = [...chart.querySelectorAll("g")];
  const box = chart.getBoundingClientRect();
  const x = Math.min(Math.max(event.clientX - box.left, 0), box.width - 1);
  const index = Math.floor((x / box.width) * bars.length);
  const start = anchor < 0 ? index : anchor;
  return { bars, index, x, chosen: bars.slice(Math.min(start, index), Math.max(start, index) + 1) };
}

/** @param {HTMLElement} chart @param {PointerEvent} event */
function point(chart, event) {
  const { bars, index, x, chosen } = barsAt(chart, event);
  bars.forEach((bar) => bar.classList.toggle("chosen", anchor >= 0 && chosen.includes(bar)));
  const tip = find("output", chart);
  if (tip) {
    const range = `${chosen[0]?.dataset.from} to ${chosen.at(-1)?.dataset.to}`.replaceAll("T", " ");
    tip.textContent = chosen.length > 1 ? range : (bars[index]?.dataset.tip ?? "");
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(x - tip.offsetWidth / 2, chart.clientWidth - tip.offsetWidth))}px`;
  }
}

/** @param {HTMLElement} chart */
function end(chart) {
  anchor = -1;
  chart.querySelectorAll(".chosen").forEach((bar) => bar.classList.remove("chosen"));
  find("output", chart)?.toggleAttribute("hidden", true);
}

/**
 * @param {"pointerdown" | "pointermove" | "pointerup" | "pointerout" | "pointercancel"} type
 * @param {(chart: HTMLElement, event: PointerEvent) => void} handler
 */
function on(type, handler) {
  document.addEventListener(type, (event) => {
    const chart = closest(event, ".chart");
    if (chart) {
      handler(chart, event);
    }
  });
}

on("pointermove", point);
on("pointercancel", end);
on("pointerout", (chart, event) => chart.hasPointerCapture(event.pointerId) || end(chart));

on("pointerdown", (chart, event) => {
  if (event.button === 0) {
    anchor = barsAt(chart, event).index;
    chart.setPointerCapture(event.pointerId);
    point(chart, event);
  }
});

on("pointerup", (chart, event) => {
  if (anchor >= 0) {
    const { chosen } = barsAt(chart, event);
    const address = new URL(chart.dataset.address ?? "", location.href);
    address.searchParams.set("since", chosen[0]?.dataset.from ?? "");
    address.searchParams.set("until", chosen.at(-1)?.dataset.to ?? "");
    void navigate(address.href.replaceAll("%3A", ":"));
  }
  end(chart);
});
