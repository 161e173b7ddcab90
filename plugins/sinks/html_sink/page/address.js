// What the reader has chosen lives in the address, so that Back, a reload and a link keep it.

/** A page within a notebook has no address of its own. */
const hasAddress = location.protocol !== "about:";
let unsaved = "";

export function readAddress() {
  return new URLSearchParams(hasAddress ? location.hash.slice(1) : unsaved);
}

/**
 * @param {Record<string, string>} changes an empty value removes its name
 * @param {"pushState" | "replaceState"} how the first makes a stop for Back
 */
export function writeAddress(changes, how) {
  const state = readAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  if (String(state) === String(readAddress())) return;
  unsaved = String(state);
  if (hasAddress) history[how](null, "", `#${state}`);
}
