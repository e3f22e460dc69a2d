import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { codeName } from "./marks.js";

const FRAMES_IN_SIGHT = 12;

/** @param {string} frame */
export const isRuntimeFrame = (frame) =>
  /^(java|javax|jdk|sun|com\.sun|kotlin|scala)[./]/.test(frame);

/**
 * The innermost frame that is not the runtime's: the line to look at.
 * @param {string[]} frames
 */
export function ownFrame(frames) {
  return frames.find((frame) => !isRuntimeFrame(frame)) ?? frames[0] ?? "";
}

/**
 * @param {string} key tells this stack from the others in its panel
 * @param {string[]} frames the innermost first
 */
export function stack(key, frames) {
  const own = frames.indexOf(ownFrame(frames));
  const lines = frames.map((frame, index) =>
    h("li", index === own ? "own" : isRuntimeFrame(frame) ? "runtime" : "", codeName(frame)),
  );
  const folded = lines.splice(Math.max(FRAMES_IN_SIGHT, own + 3));
  return h(
    "div",
    "stack",
    h("ol", "", lines),
    folded.length > 0 &&
      h(
        "details",
        { "data-key": key },
        h("summary", "", counted(folded.length, "more frame")),
        h("ol", "", folded),
      ),
  );
}
