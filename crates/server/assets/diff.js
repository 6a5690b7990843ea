// The one splice that turns a text into another.

/**
 * Offsets count UTF-16 units, and never fall inside a character.
 * @param {string} before
 * @param {string} after
 * @param {number} caret Where the caret stands in `after`. Typing "l" into "hel|o" and into
 *   "he|lo" gives the same text, and only the caret tells them apart.
 */
export function splice(before, after, caret) {
  const shorter = Math.min(before.length, after.length);
  const matchingEnd = (/** @type {number} */ most) => {
    let length = 0;
    while (length < most && before.at(-1 - length) === after.at(-1 - length)) length++;
    return length > 0 && isSecondHalf(after, after.length - length) ? length - 1 : length;
  };
  const afterCaret = matchingEnd(Math.min(shorter, after.length - caret));
  let start = 0;
  while (start < shorter - afterCaret && before[start] === after[start]) start++;
  if (isSecondHalf(after, start) || isSecondHalf(before, start)) start--;
  const end = matchingEnd(shorter - start);
  return { start, end: before.length - end, text: after.slice(start, after.length - end) };
}

/**
 * The text with any lone half of a character replaced, since JSON readers refuse those.
 * @param {string} text
 */
export function wellFormed(text) {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

/** @param {string} text @param {number} index */
function isSecondHalf(text, index) {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00;
}
