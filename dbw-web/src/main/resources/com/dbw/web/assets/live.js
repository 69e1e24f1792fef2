// Keeps the page up to date. Each request waits on the server for news, and the next is sent when
// this one has been shown.

import { find, findAll, parse, refresh, region } from "./regions.js";

const GONE = "dbw ui does not answer. If it has ended, start it again: this page follows once you open the new address.";

/** After this many updates in quick succession, or transactions at once, the database counts as busy. */
const BUSY = 5;
const BUSY_INTERVAL_MS = 250;
const RETRY_MS = 1000;
const CHART_INTERVAL_MS = 1500;
const MOST_ENTRIES = 400;

let paused = false;
let isWanted = false;
let trouble = "";
let streak = 0;
let chartTimer = 0;
let polling = new AbortController();

/** The number of transactions in each database when it was last looked at. @type {string[]} */
const seen = [];

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function togglePause() {
  paused = !paused;
  isWanted = true;
  showState();
  follow();
}

/** Shows what has been held back, and goes on from there. */
export function catchUp() {
  paused = false;
  isWanted = true;
  region("list")?.scrollTo(0, 0);
  showState();
  follow();
}

/** Starts over from what the page shows now. A hidden tab frees its connection. */
export function follow() {
  polling.abort();
  polling = new AbortController();
  if (!document.hidden) {
    void poll(polling.signal);
  }
}

/** @param {AbortSignal} signal */
async function poll(signal) {
  for (let main = find("main"); main && !signal.aborted; main = find("main")) {
    const shown = find("[data-region]:not([aria-busy]) > [data-after]");
    const address = new URL(main.dataset.live ?? "", location.href);
    address.searchParams.set("revision", main.dataset.revision ?? "");
    address.searchParams.set("after", shown?.dataset.after ?? "");
    const start = performance.now();
    const response = await fetch(address, { signal }).catch(() => null);
    const update = find("ol", parse((await response?.text().catch(() => "")) ?? ""));
    if (signal.aborted) {
      return;
    }
    const wasTroubled = trouble !== "";
    // Without an update, an answer is an error that the regions show already.
    trouble = !response || response.status === 403 ? GONE : (update?.dataset.trouble ?? "");
    showState();
    if (!update || trouble) {
      main.dataset.revision = update?.dataset.revision ?? main.dataset.revision;
      await sleep(RETRY_MS);
      continue;
    }
    const count = findAll(".entry", update).length;
    // Transactions that the filters hide end a wait too.
    streak = performance.now() - start < BUSY_INTERVAL_MS ? streak + 1 : 0;
    streak = Math.max(streak, count);
    showTraffic(update.dataset.traffic ?? "");
    const isRevised = wasTroubled || update.dataset.revision !== main.dataset.revision;
    const held = paused || (streak > BUSY && isBeingRead() && !isWanted);
    isWanted = false;
    showHeld(held ? count : 0, find(".older", update) !== null);
    if (held && (count > 0 || isRevised)) {
      await sleep(RETRY_MS / 2);
    } else if (isRevised) {
      main.dataset.revision = update.dataset.revision;
      findAll("[data-refresh], [data-region]:has(> .empty.error)").forEach(refresh);
      await sleep(BUSY_INTERVAL_MS);
    } else if (shown && !held) {
      show(update, shown, count);
    }
    if (streak > BUSY) {
      await sleep(BUSY_INTERVAL_MS);
    }
  }
}

/** Entries must not move away under the pointer, or from someone who has scrolled to them. */
function isBeingRead() {
  const list = region("list");
  return list ? list.matches(":hover, :has(:focus-visible)") || list.scrollTop > 0 : Boolean(find("main")?.scrollTop);
}

/** @param {HTMLElement} update @param {HTMLElement} shown @param {number} count of new transactions */
function show(update, shown, count) {
  shown.dataset.after = update.dataset.after;
  if (!shown.matches(".entries")) {
    if (count > 0) {
      findAll("[data-refresh]").forEach(refresh);
    }
    return;
  }
  const known = new Map(findAll("[data-entry]", shown).map((each) => [each.dataset.entry, each]));
  const entries = findAll("[data-entry]", update);
  if (count === 0 && entries.every((each) => known.get(each.dataset.entry)?.textContent === each.textContent)) {
    return;
  }
  if (find(".older", update)) {
    shown.replaceChildren(...update.children);
  } else {
    for (const entry of entries) {
      entry.classList.toggle("fresh", streak <= BUSY && !known.has(entry.dataset.entry));
      known.get(entry.dataset.entry)?.remove();
    }
    shown.prepend(...entries);
  }
  if (count > 0) {
    find('[data-region="list"] > .empty')?.remove();
  }
  if (shown.children.length > MOST_ENTRIES && !isBeingRead()) {
    refresh(region("list"));
  }
  shown.dispatchEvent(new Event("updated", { bubbles: true }));
  chartTimer ||= setTimeout(refreshChart, find(".chart") ? CHART_INTERVAL_MS : 0);
}

function refreshChart() {
  chartTimer = find(".chart .chosen") ? setTimeout(refreshChart, CHART_INTERVAL_MS) : 0;
  if (!chartTimer) {
    refresh(region("chart"));
  }
}

/** @param {number} count @param {boolean} more */
function showHeld(count, more) {
  const button = find("#newer");
  if (button) {
    button.hidden = count === 0;
    button.textContent = `↑ ${count}${more ? "+" : ""} new`;
  }
}

/** Puts a dot on each other database that has changed. @param {string} traffic */
function showTraffic(traffic) {
  const counts = traffic.split(" ");
  findAll(".databases a").forEach((link, i) => {
    if (link.ariaCurrent || seen[i] === undefined) {
      seen[i] = counts[i] ?? "";
    }
    link.classList.toggle("news", seen[i] !== counts[i]);
  });
}

function showState() {
  const button = find("#live");
  const banner = find("#trouble");
  if (button && banner) {
    button.dataset.state = trouble ? "offline" : paused ? "paused" : "live";
    button.textContent = trouble ? "Offline" : paused ? "Paused" : "Live";
    banner.hidden = !trouble;
    if (banner.textContent !== trouble) {
      banner.textContent = trouble;
    }
  }
}
