// The organiser's pages: copying links, asking before a change, and keeping the table fresh.

import { make } from "./dom.js";

const REFRESH_MS = 10_000;

document.addEventListener("click", (event) => {
  const button = event.target;
  if (!(button instanceof HTMLButtonElement)) return;
  const { copy, confirm: question } = button.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (copy) copyLink(button, location.origin + copy);
});

if (document.querySelector("#live")) setInterval(() => refresh().catch(() => {}), REFRESH_MS);

/**
 * `navigator.clipboard` does not exist on plain HTTP.
 * @param {HTMLButtonElement} button
 * @param {string} link
 */
function copyLink(button, link) {
  const field = make("input", { type: "text", value: link, readOnly: true });
  button.after(field);
  field.select();
  // If the browser refuses, the link stays on the page to be copied by hand.
  if (!document.execCommand("copy")) return;
  field.remove();
  button.focus();
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren("Copy link"), 1500);
}

async function refresh() {
  const table = document.querySelector("#live");
  if (document.hidden || table?.contains(document.activeElement)) return;
  const html = await (await fetch(location.pathname)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("#live");
  if (fresh) table?.replaceWith(fresh);
}
