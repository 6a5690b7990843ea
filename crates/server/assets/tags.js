// Placeholders for inline tags, such as ⟦1⟧.

/** @import { Segment } from "./api.js" */

/** As a group, so that splitting by it keeps the placeholders at the odd places. */
export const PLACEHOLDER = /(⟦\d+⟧)/g;

/** @param {Segment} segment */
export function wanted(segment) {
  return segment.source.filter((it) => it.markup !== null).map((it) => it.text);
}

/** The source's placeholders that a text lacks. @param {Segment} segment @param {string} text */
export function missing(segment, text) {
  return wanted(segment).filter((it) => !text.includes(it));
}

/**
 * What is wrong with a translation that is about to be confirmed, if anything.
 * @param {Segment} segment
 * @param {string} text
 */
export function objection(segment, text) {
  if (text.trim() === "") return "The box is empty.";
  const lacking = missing(segment, text);
  if (lacking.length > 0)
    return `These tags are missing: ${lacking.join(" ")}. F8 inserts the next.`;
  /** @type {string[]} */
  const found = text.match(PLACEHOLDER) ?? [];
  const source = segment.source.map((it) => it.text).join("");
  const count = (/** @type {string} */ within, /** @type {string} */ it) => within.split(it).length;
  const surplus = new Set(found.filter((it) => count(text, it) > count(source, it)));
  return surplus.size > 0 ? `These tags are too many: ${[...surplus].join(" ")}.` : null;
}
