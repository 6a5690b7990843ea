// Forms with files: dropping them in, asking for one before sending, and sending only once. Also the
// dates of projects.

const NAMED_FILES = 12;

/** @param {Event} event */
const zoneOf = ({ target }) => (target instanceof Element ? target.closest(".drop") : null);

document.addEventListener("dragover", (event) => {
  // A file that misses the zone must not replace the page.
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  zoneOf(event)?.classList.add("over");
});
document.addEventListener("dragleave", (event) => zoneOf(event)?.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  const [zone, files] = [zoneOf(event), event.dataTransfer?.files];
  if (!files?.length) return;
  event.preventDefault();
  zone?.classList.remove("over");
  const input = zone?.querySelector("input");
  if (!input) return;
  const dropped = [...(event.dataTransfer?.items ?? [])].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
  });
  const [added, all] = [(await Promise.all(dropped)).flat(), new DataTransfer()];
  for (const file of [...(input.files ?? []), ...added]) all.items.add(file);
  input.files = all.files;
  listFiles(input);
});
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.closest(".drop")) listFiles(target);
});

/**
 * Names the chosen files, of which a browser shows only the number.
 * @param {HTMLInputElement} input
 */
function listFiles(input) {
  const names = [...(input.files ?? [])].map((file) => file.name);
  const list = input.parentElement?.querySelector(".chosen") ?? document.createElement("small");
  const more = names.length > NAMED_FILES ? ` and ${names.length - NAMED_FILES} more` : "";
  list.className = "chosen";
  list.textContent = names.length > 1 ? names.slice(0, NAMED_FILES).join(", ") + more : "";
  input.after(list);
}

/**
 * A file, or those of a folder at any depth, without the hidden ones.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [await new Promise((resolve, reject) => file.file(resolve, reject))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  // A long folder is listed in several parts.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const part = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (part.length === 0) return files;
    files.push(...(await Promise.all(part.map(filesIn))).flat());
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.enctype !== "multipart/form-data") return;
  const fields = (submitter?.dataset.needs?.split(" ") ?? [])
    .map((name) => form.elements.namedItem(name))
    .filter((it) => it instanceof HTMLInputElement);
  if (fields.length > 0 && fields.every((it) => !it.value.trim())) {
    event.preventDefault();
    fields[0].setCustomValidity("Drop in a file, or choose one.");
    fields[0].reportValidity();
    setTimeout(() => fields[0].setCustomValidity(""), 2000);
    for (const kind of ["pointerdown", "keydown"]) {
      addEventListener(kind, () => fields[0].setCustomValidity(""), { once: true });
    }
    return;
  }
  // A download leaves the page as it is.
  if ("downloads" in form.dataset) return;
  // Only once the form's data has been read, which leaves out a disabled button.
  setTimeout(() => setBusy(form, true));
  addEventListener("pageshow", () => setBusy(form, false), { once: true });
});

/** @param {HTMLFormElement} form @param {boolean} isBusy */
function setBusy(form, isBusy) {
  form.ariaBusy = `${isBusy}`;
  for (const button of form.querySelectorAll("button")) button.disabled = isBusy;
}

// Ticks would otherwise be lost whenever another form of their page is sent.
document.addEventListener("formdata", (event) => {
  const { formData } = /** @type {FormDataEvent} */ (event);
  for (const box of document.querySelectorAll("[data-sent-with-any-form] [type=checkbox]")) {
    if (box instanceof HTMLInputElement) formData.set(box.name, box.checked ? "yes" : "no");
  }
});

// Only the browser knows its owner's time zone.
for (const time of document.querySelectorAll("time")) {
  const moment = new Date(time.dateTime);
  time.textContent = moment.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
}
