/** What is shown in place of a view. */
import { current } from "../core/address.js";
import { API, authorization, forgetToken, keepToken } from "../core/api.js";
import { byId, h } from "../core/dom.js";

const COMMANDS = [
  ["Watch a running JVM, with no restart", "holdup watch PID"],
  ["Send a recording", "holdup ingest recording.jfr --label service=orders"],
  ["Or, in place of this Holdup, start one with a JVM that misbehaves", "holdup demo"],
];

export function welcome() {
  return h(
    "section",
    "state",
    h("h1", "", "No traces yet"),
    h("p", "muted", "Send some, and this page shows what is holding up their threads."),
    h(
      "button",
      { class: "drop-zone", click: () => byId("upload").click() },
      h("strong", "", "Drop a trace here, or choose a file"),
      h("span", "muted", "JFR, ftrace, systrace, Chrome JSON, ETW, OpenJ9 or JSON Lines"),
    ),
    COMMANDS.map(([purpose, command]) => [h("h2", "", purpose), h("pre", "command", command)]),
  );
}

export function nothingMatches() {
  return h(
    "section",
    "state",
    h("h1", "", "Nothing matches these filters"),
    h("p", "muted", "There is data from other sources, or from another time."),
    h("a", { class: "button primary", href: `#/${current().view}` }, "Clear the filters"),
  );
}

export function unknownView() {
  return h(
    "section",
    "state",
    h("h1", "", "There is no such page"),
    h("a", { class: "button primary", href: "#/" }, "Go to the overview"),
  );
}

/** @param {() => void} onSignedIn */
export function signInForm(onSignedIn) {
  const token = h("input", {
    type: "password",
    required: true,
    // A header can hold nothing else.
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
  });
  const remember = h("input", { type: "checkbox" });
  const problem = h("p", { class: "problem", role: "alert" });

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    keepToken(token.value.trim(), remember.checked);
    const answer = await fetch(`${API}overview`, { headers: authorization() }).catch(() => null);
    if (answer?.status === 401) {
      forgetToken();
      problem.textContent = "That token is not accepted.";
      token.select();
    } else {
      onSignedIn();
    }
  }

  return h(
    "form",
    { class: "state sign-in", submit },
    h("h1", "", "Sign in"),
    h("p", "muted", "This Holdup needs the token that it was started with (HOLDUP_TOKEN)."),
    h("label", "field", "Token", token),
    h("label", "check", remember, "Remember it in this browser"),
    problem,
    h("button", "primary", "Sign in"),
  );
}
