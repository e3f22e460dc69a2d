/** Sends the files that are dropped on the page, or chosen, one after another. */
import { filters, queryText } from "../core/address.js";
import { API, UNREACHABLE, authorization, refusal } from "../core/api.js";
import { byId, h, redraw } from "../core/dom.js";
import { bytes, counted } from "../core/format.js";

/** @import { Uploaded } from "../core/documents.js" */

/** The server's limit. A browser may send all of a larger file before it reads the refusal. */
const MAX_GIBIBYTES = 2;

/** @param {() => void} refresh */
export function setUpUploads(refresh) {
  let queue = Promise.resolve();

  /** @param {File[]} files */
  function enqueue(files) {
    for (const file of files) {
      const send = prepare(file);
      queue = queue.then(async () => {
        const sources = await send();
        if (sources.length > 0 && files.length === 1) location.hash = overviewOf(sources);
        else if (sources.length > 0 && Object.values(filters()).flat().length > 0)
          location.hash = "#/";
        refresh();
      });
    }
  }

  const chooser = h("input", { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => {
    enqueue([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  document.body.append(chooser);
  byId("upload").addEventListener("click", () => chooser.click());

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    window.addEventListener(type, (event) => {
      if (event.dataTransfer?.types.includes("Files")) {
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop") enqueue([...event.dataTransfer.files]);
      }
    });
  }
}

/** @param {Uploaded["sources"]} sources */
function overviewOf(sources) {
  return `#/overview${queryText({ source: sources.slice(0, 50).map(({ id }) => id) })}`;
}

/**
 * Shows the file's card.
 * @param {File} file
 * @returns {() => Promise<Uploaded["sources"]>} sends it
 */
function prepare(file) {
  const request = new XMLHttpRequest();
  const progress = h("progress", { max: file.size, value: 0, "aria-label": "Sent" });
  const status = h("p", "muted", "Waiting…");
  const body = h("div", "", progress, status);
  const close = () => {
    request.abort();
    card.remove();
  };
  const card = h(
    "section",
    "upload",
    h("strong", "", file.name),
    h("button", { class: "icon", "aria-label": `Close ${file.name}`, click: close }, "×"),
    body,
  );
  byId("uploads").append(card);

  request.upload.addEventListener("progress", ({ loaded }) => {
    progress.value = loaded;
    status.textContent = `Sent ${bytes(loaded)} of ${bytes(file.size)}`;
  });
  request.upload.addEventListener("load", () => {
    progress.removeAttribute("value");
    status.textContent = "Analysing…";
  });

  return async () => {
    if (!card.isConnected) return [];
    const { sources, notices, problems } = await post(request, file);
    card.classList.add(problems.length > 0 ? "failed" : "done");
    redraw(
      body,
      sources.length > 0 &&
        h(
          "a",
          { href: overviewOf(sources) },
          `Ingested ${counted(
            d3.sum(sources, (source) => source.events),
            "event",
          )} from ${counted(sources.length, "source")}`,
        ),
      notices.map((notice) => h("p", "muted", notice)),
      problems.map((problem) => h("p", "problem", problem)),
    );
    return sources;
  };
}

/**
 * Not fetch, which reports no progress.
 * @param {XMLHttpRequest} request
 * @param {File} file
 * @returns {Promise<Uploaded>}
 */
async function post(request, file) {
  /** @param {string} problem */
  const failed = (problem) => ({ sources: [], notices: [], problems: [problem] });
  if (file.size > MAX_GIBIBYTES * 2 ** 30) {
    return failed(
      `An upload has at most ${MAX_GIBIBYTES} GiB; compress it, or use \`holdup ingest\`.`,
    );
  }
  request.open("POST", `${API}traces${queryText({ name: file.name })}`);
  request.responseType = "json";
  const headers = {
    ...authorization(),
    "Holdup-Request": "1",
    "Content-Type": "application/octet-stream",
  };
  Object.entries(headers).forEach(([name, value]) => request.setRequestHeader(name, value));
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(file);
  });
  if (request.status === 0) return failed(`${UNREACHABLE} Or this is a folder, or cannot be read.`);
  return request.status === 200 && request.response
    ? request.response
    : failed(refusal(request.status, request.response).message);
}
