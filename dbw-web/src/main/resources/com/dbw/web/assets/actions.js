// What changes something or leaves the page: marks, undo and reset, and exports.

import { find, fragment, parse } from "./regions.js";

const TOAST_MS = 5000;
const dialog = /** @type {HTMLDialogElement} */ (find("#dialog"));
const marking = /** @type {HTMLDialogElement} */ (find("#marking"));

let toastTimer = 0;

/** Counts the requests of the dialog, so that a late answer to an earlier one is dropped. */
let turn = 0;

/** @param {string} message */
export function toast(message) {
  const place = find("#toast");
  place?.replaceChildren(message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => place?.replaceChildren(), TOAST_MS + 30 * message.length);
}

/** Lets the server forget a preview. @param {ParentNode} content */
function discard(content) {
  const address = find("[data-discard]", content)?.dataset.discard;
  if (address) {
    void fragment(address, { method: "POST" });
  }
}

/** @param {string} address */
async function showAnswer(address) {
  const own = ++turn;
  dialog.ariaBusy = "true";
  const { ok, content } = await fragment(address, { method: "POST" });
  if (own !== turn) {
    discard(content);
    return;
  }
  dialog.ariaBusy = null;
  dialog.replaceChildren(content);
  if (!ok && address.startsWith("apply")) {
    find("p", dialog)?.append(" It may have been applied: look at the timeline before you repeat it.");
  }
  find("[data-retry]", dialog)?.replaceWith(parse('<button type="button" data-close autofocus>Close</button>'));
  if (!dialog.open) {
    dialog.showModal();
  }
  find("[autofocus]", dialog)?.focus();
}

/** @param {HTMLElement} button */
export function preview(button) {
  dialog.replaceChildren();
  if (!dialog.open) {
    dialog.showModal();
  }
  void showAnswer(button.dataset.preview ?? "");
}

/** The answer shows even if the dialog is closed meanwhile. @param {HTMLElement} button */
export function apply(button) {
  const footer = find("footer", dialog);
  footer?.removeAttribute("data-discard");
  footer?.querySelectorAll("button").forEach((each) => (each.disabled = true));
  find("footer .muted", dialog)?.replaceChildren("Applying, all or nothing…");
  void showAnswer(button.dataset.apply ?? "");
}

dialog.addEventListener("close", () => {
  if (!dialog.open && !find("[data-apply]:disabled", dialog)) {
    turn++;
    dialog.ariaBusy = null;
    discard(dialog);
    dialog.replaceChildren();
  }
});

/** Returns a good response, or throws its message. @param {URL} address @param {RequestInit} options */
async function request(address, options = {}) {
  const response = await fetch(address, options).catch(() => null);
  if (!response?.ok) {
    const message = find("p", parse((await response?.text()) ?? ""))?.textContent;
    throw new Error(message ?? "dbw does not answer. Start dbw ui again if it has ended.");
  }
  return response;
}

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {HTMLFormElement} form */
export async function setMark(form) {
  const address = new URL(find('[data-open="marking"]')?.dataset.action ?? "", location.href);
  address.searchParams.set("name", String(new FormData(form).get("name")));
  const problem = find(".error", form);
  try {
    toast(await (await request(address, { method: "POST" })).text());
    marking.close();
  } catch (error) {
    problem?.replaceChildren(messageOf(error));
    problem?.removeAttribute("hidden");
  }
}

marking.addEventListener("close", () => {
  marking.querySelector("form")?.reset();
  find(".error", marking)?.toggleAttribute("hidden", true);
});

/** Saves or copies an export. @param {HTMLElement} button */
export async function share(button) {
  const address = new URL(button.dataset.download ?? button.dataset.copy ?? "", location.href);
  const menu = button.closest("details");
  address.searchParams.set("format", button.dataset.format ?? "markdown");
  address.searchParams.set("net", menu && find("[name=net]:checked", menu) ? "1" : "");
  menu?.removeAttribute("open");
  menu?.querySelector("summary")?.focus();
  button.ariaBusy = "true";
  toast("Exporting…");
  try {
    const response = await request(address);
    if (button.dataset.copy) {
      await navigator.clipboard.writeText(await response.text());
      toast("Copied. Paste it into a pull request.");
    } else {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await response.blob());
      link.download = response.headers.get("Content-Disposition")?.split("filename=")[1] ?? "";
      link.click();
      URL.revokeObjectURL(link.href);
      toast(`Saved ${link.download}.`);
    }
  } catch (error) {
    toast(`Nothing was exported. ${messageOf(error)}`);
  }
  button.ariaBusy = null;
}
