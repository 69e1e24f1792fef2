// The server renders everything. A page is a frame with regions, each of which has an address.
// Following a link fetches the new frame, and then only the regions whose addresses have changed.

/** @type {WeakMap<Element, AbortController>} */
const loading = new WeakMap();

/** The regions that are to be refreshed again once their present request has ended. */
const outdated = new WeakSet();

let navigation = new AbortController();

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement | null} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
export const findAll = (selector, within = document) =>
  [...within.querySelectorAll(selector)].filter((each) => each instanceof HTMLElement);

/** @param {Event} event @param {string} selector */
export const closest = (event, selector) =>
  /** @type {HTMLElement | null} */ (event.target instanceof Element ? event.target.closest(selector) : null);

/** @param {string} name */
export const region = (name) => find(`[data-region="${name}"]`);

/** @param {string} html */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * Returns what the server has rendered, which may be an error, or else says that it is gone.
 * @param {string} address @param {RequestInit} options
 */
export async function fragment(address, options = {}) {
  const response = await fetch(address, options).catch(() => null);
  const html = response && response.status !== 403 ? await response.text().catch(() => null) : null;
  return { ok: html !== null && Boolean(response?.ok), content: parse(html ?? find("#unreachable")?.innerHTML ?? "") };
}

/**
 * Fills a region.
 * @param {HTMLElement} target @param {boolean} quietly keeps the place, and shows no progress
 */
export async function load(target, quietly = false) {
  cancel(target);
  const request = new AbortController();
  loading.set(target, request);
  if (!quietly) {
    target.ariaBusy = "true";
  }
  const { content } = await fragment(target.dataset.src ?? "", { signal: request.signal });
  if (request.signal.aborted) {
    return;
  }
  loading.delete(target);
  target.ariaBusy = null;
  const hadFocus = target.contains(document.activeElement);
  target.replaceChildren(content);
  if (!quietly) {
    target.scrollTop = 0;
  }
  if (hadFocus) {
    target.focus({ preventScroll: true });
  }
  target.dispatchEvent(new Event("loaded", { bubbles: true }));
  if (outdated.delete(target)) {
    refresh(target);
  }
}

/** Leaves a region as it is, although it was to be filled. @param {HTMLElement} target */
export function cancel(target) {
  loading.get(target)?.abort();
  loading.delete(target);
  outdated.delete(target);
  target.ariaBusy = null;
}

/** Fills a region again, after any request that is under way. @param {HTMLElement | null} target */
export function refresh(target) {
  if (target && loading.has(target)) {
    outdated.add(target);
  } else if (target) {
    void load(target, true);
  }
}

/** Shows the page of an address. @param {string} address @param {boolean} isNew for the history */
export async function navigate(address, isNew = true) {
  navigation.abort();
  const { signal } = (navigation = new AbortController());
  const response = await fetch(address, { signal }).catch(() => null);
  const html = response?.ok ? await response.text().catch(() => null) : null;
  const main = find("main");
  if (signal.aborted || !main) {
    return;
  } else if (html === null) {
    document.dispatchEvent(new Event("unreachable"));
    return;
  }
  const isRepeated = isNew && new URL(address, location.href).href === location.href;
  if (isNew && !isRepeated) {
    history.pushState(null, "", address);
  }
  const page = new DOMParser().parseFromString(html, "text/html");
  const next = find("main", page) ?? main;
  const focused = selectorOf(document.activeElement);
  const stays = next.dataset.view === main.dataset.view && regionNames(next) === regionNames(main);
  document.title = page.title;
  for (const part of findAll("[data-frame]", stays ? page : (find(".top", page) ?? page))) {
    const old = find(`[data-frame="${part.dataset.frame}"]`);
    const top = old?.scrollTop ?? 0;
    old?.replaceWith(part);
    part.scrollTop = top;
  }
  if (stays) {
    main.dataset.live = next.dataset.live;
    main.toggleAttribute("data-chosen", next.hasAttribute("data-chosen"));
    for (const { dataset } of findAll("[data-region]", next)) {
      const target = region(dataset.region ?? "");
      if (target && (isRepeated || target.dataset.src !== dataset.src || find(".empty.error", target))) {
        target.dataset.src = dataset.src;
        void load(target);
      }
    }
  } else {
    findAll("[data-region]", main).forEach(cancel);
    main.replaceWith(next);
    loadAll();
  }
  if (focused && document.activeElement === document.body) {
    find(focused)?.focus();
  }
  document.dispatchEvent(new Event("navigated"));
}

export function loadAll() {
  findAll("[data-region]").forEach((each) => void load(each));
}

/** @param {ParentNode} within */
const regionNames = (within) => findAll("[data-region]", within).map((each) => each.dataset.region).join();

/** Describes a control so that its successor in a new frame can be found. @param {Element | null} control */
function selectorOf(control) {
  const attribute = ["name", "href"].find((name) => control?.hasAttribute(name));
  return attribute && `[data-frame] [${attribute}="${CSS.escape(control?.getAttribute(attribute) ?? "")}"]`;
}
