// Which guide, and whose key: the way in to the dashboard.

import { findGuides, guideApi } from "../shared/api.js";
import { fill, h, isolated } from "../shared/dom.js";
import { dashboard } from "./dashboard.js";
import { failure } from "./parts.js";

const KEYS = "nextstop-operator-key:";
const WRONG_KEY = "That is not this guide's key. Copy the whole key again, and check which guide is chosen.";
const main = document.getElementById("main");
const account = document.getElementById("account");
const kept = tabStorage();

/** It ends with the tab. A browser that refuses cookies refuses this too, and then a reload asks for the key again. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return {};
  }
}

async function start() {
  let guides;
  try {
    guides = await findGuides();
  } catch (error) {
    return fill(main, failure(error, start));
  }
  const name = guides.chosen ?? guides.names[0];
  const key = kept[KEYS + name];
  if (key) enter(guides.names, name, key);
  else askForKey(guides.names, name);
}

/** A key is only ever sent to the server that it was typed for, so it is tried on that server's other guides too. */
function enter(names, name, key) {
  kept[KEYS + name] = key;
  if (names.length > 1) history.replaceState(null, "", `?${new URLSearchParams({ guide: name })}${location.hash}`);
  document.title = `${name}: nextstop for the operator`;
  const refused = () => {
    if (!shown.isConnected) return;
    delete kept[KEYS + name];
    askForKey(names, name, "The key that this tab holds does not open this guide. Enter the guide's own key.");
  };
  const shown = dashboard(name, guideApi(name, key), refused);
  fill(main, shown);
  drawAccount(names, name);
  main.querySelector("h1").focus();
}

const heldKeys = () => Object.keys(kept).filter((stored) => stored.startsWith(KEYS));

/** It stays for as long as the tab holds any key, also while another guide asks for its own. */
function drawAccount(names, name) {
  const change = ({ target: { value } }) => {
    history.replaceState(null, "", location.hash.split("/")[0] || location.href); // the same tab, but not the same place
    enter(names, value, kept[KEYS + value] ?? kept[KEYS + name] ?? kept[heldKeys()[0]]);
    account.querySelector("select").focus(); // arrow keys change it step by step
  };
  const signOut = () => {
    for (const stored of heldKeys()) delete kept[stored];
    askForKey(names, name);
  };
  fill(
    account,
    heldKeys().length > 0 && [
      names.length > 1 && guideChoice(names, name, { "aria-label": "Guide", onchange: change }),
      h("button", { class: "button quiet", onclick: signOut }, "Sign out"),
    ],
  );
}

function askForKey(names, name, complaint) {
  const choosing = names.length > 1 && !heldKeys().length; // otherwise the choice is in the bar
  const guide = guideChoice(names, name);
  // Without a name the key cannot reach a URL, however the form is sent.
  const key = h("input", { class: "input", type: "password", required: true, autocomplete: "off", "aria-describedby": "complaint where" });
  const said = h("p", { id: "complaint", class: "complaint", role: "alert" }, complaint);
  const submit = h("button", { class: "button primary" }, "Sign in");

  async function signIn(event) {
    event.preventDefault();
    const typed = key.value.trim();
    fill(said);
    fill(submit, "Signing in…");
    try {
      if (!/^[ -~]+$/.test(typed)) throw { status: 401 }; // no header could carry it
      await guideApi(guide.value, typed).get("info");
      enter(names, guide.value, typed);
    } catch (error) {
      fill(said, [401, 403].includes(error.status) ? WRONG_KEY : error.message);
      fill(submit, "Sign in");
      key.select();
      key.focus();
    }
  }

  drawAccount(names, name);
  fill(
    main,
    h(
      "form",
      { class: "card sign-in", onsubmit: signIn },
      h("h1", {}, "Sign in", !choosing && [" to ", isolated(name)]),
      h("p", { class: "muted" }, "Import data, edit places, set rules, and see how the guide is doing."),
      choosing && h("label", { class: "field" }, h("span", {}, "Guide"), guide),
      h("label", { class: "field" }, h("span", {}, "Operator's key"), key),
      said,
      submit,
      h("p", { id: "where", class: "note" }, "The key is ", h("code", {}, "NEXTSTOP_API_KEY"), ", or else in the file ", h("code", {}, "api-key"), " in the guide's folder. It is kept in this tab only."),
    ),
  );
  key.focus();
}

function guideChoice(names, chosen, attributes = {}) {
  return h("select", { class: "input", ...attributes }, names.map((name) => h("option", { value: name, selected: name === chosen }, name)));
}

start();
