// From files to a published guide: uploading, the import's account, and training.

import { ApiError, ROOT } from "../shared/api.js";
import { announce, fill, h, isolated } from "../shared/dom.js";
import { failure } from "./parts.js";

const POLL_MS = 700;
const ROLES = {
  places: ["Map or places", "An OpenStreetMap extract (.osm.pbf), or a table of places. A map is enough to begin with."],
  transit: ["Timetables", "GTFS feeds, as zip files, for plans by bus, tram and train."],
  visits: ["Visits and reviews", "A table with a visitor, a place and a time on each row."],
};

const size = (bytes) => {
  const [unit, scale] = bytes >= 2 ** 30 ? ["gigabyte", 30] : bytes >= 2 ** 20 ? ["megabyte", 20] : ["kilobyte", 10];
  return Math.max(0.1, bytes / 2 ** scale).toLocaleString(undefined, { style: "unit", unit, maximumFractionDigits: 1 });
};
const isUnderWay = (job) => ["waiting", "running"].includes(job?.state);

export function dataTab(api, name) {
  const [intro, outcome, said] = [h("div", { class: "intro" }), h("div", { class: "job" }), h("p", { class: "complaint", role: "alert" })];
  const lists = Object.fromEntries(Object.keys(ROLES).map((role) => [role, h("ul", { "aria-label": ROLES[role][0] })]));
  const sending = new Set(); // of { role, name, bar }
  const check = h("button", { class: "button", name: "check" }, "Check first");
  const submit = h("button", { class: "button primary" });
  let state, timer;

  async function reload() {
    clearTimeout(timer);
    try {
      const [build, { places }] = await Promise.all([api.get("build"), api.get("")]);
      if (isUnderWay(state?.job) && !isUnderWay(build.job)) announce(headline(build.job));
      state = { ...build, places };
    } catch (error) {
      return fill(outcome, failure(error, reload));
    }
    draw();
    if (isUnderWay(state.job)) timer = setTimeout(() => element.isConnected && reload(), POLL_MS);
  }

  function draw() {
    const { files, job, places, limits } = state;
    const busy = isUnderWay(job) || sending.size > 0;
    fill(intro,
      h("h2", {}, places ? "Add to the guide" : "Make your guide"),
      h("p", { class: "muted" },
        places ? "A newer map or timetable replaces the older, and your edits stay. " : "Choose your files. The guide is published as soon as they are read. ",
        `A file that cannot be read changes nothing. At most ${limits.files} files, and ${size(limits.bytes)} together.`));
    for (const [role, list] of Object.entries(lists)) {
      fill(list,
        files.filter((file) => file.role === role).map((file) => h("li", {}, isolated(file.name), h("span", { class: "note" }, size(file.bytes)),
          h("button", { type: "button", class: "button quiet", disabled: busy, "aria-label": `Remove ${file.name}`, onclick: () => attempt(() => api.delete(pathOf(file))) }, "Remove"))),
        [...sending].filter((file) => file.role === role).map((file) => h("li", {}, isolated(file.name), file.bar)));
    }
    fill(submit, files.length || !places ? "Import and train" : "Train again");
    submit.disabled = busy || !(files.length || places);
    check.disabled = busy || !files.length;
    fill(outcome, job && jobCard(job, name));
    if (job?.error?.includes(" --")) element.querySelector("details").open = true;
  }

  async function attempt(action) {
    fill(said);
    await action().catch((error) => fill(said, error.message));
    await reload();
  }

  function take(role, files) {
    for (const file of files) {
      const entry = { role, name: file.name, bar: h("progress", { "aria-label": `Uploading ${file.name}` }) };
      sending.add(entry);
      attempt(() => upload(entry, file).finally(() => sending.delete(entry)));
    }
    draw();
  }

  async function upload(entry, file) {
    if (file.size > state.limits.bytes) throw new ApiError(`${file.name} is over ${size(state.limits.bytes)}, which is the limit.`, 413);
    await api.upload(pathOf(entry), file, (share) => (entry.bar.value = share));
  }

  function zone([role, [title, advice]]) {
    const chosen = ({ target }) => {
      take(role, [...target.files]);
      target.value = "";
    };
    const dropped = (event) => {
      event.preventDefault();
      take(role, [...event.dataTransfer.files]);
    };
    return h("div", { class: "card zone", ondragover: (event) => event.preventDefault(), ondrop: dropped },
      h("h3", {}, title), h("p", { class: "note" }, advice), lists[role],
      h("label", { class: "button" }, "Choose files", h("input", { class: "visually-hidden", type: "file", multiple: true, "aria-label": `Choose files: ${title}`, onchange: chosen })));
  }

  function begin(event) {
    event.preventDefault();
    const { day_first, columns, around, rating_scale, missing, force, ...texts } = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value));
    attempt(() => api.post("build", {
      ...texts,
      dry_run: event.submitter === check,
      day_first: day_first && day_first === "day",
      columns: columns && Object.fromEntries(columns.split(";").map((pair) => pair.split("=").map((side) => side.trim())).filter(([name]) => name)),
      around: around?.split(",").map(Number),
      rating_scale: rating_scale?.split(",").map(Number),
      missing: missing?.split(";").map((word) => word.trim()),
      force: force && true,
    }));
    if (event.submitter !== check) event.target.elements.force.checked = false; // it must not outlast the files that it was meant for
  }

  // An import's messages name the command line's options, so each label shows its own.
  const titled = (label, option) => h("span", {}, label, " ", h("code", {}, `--${option}`));
  const field = (label, name, placeholder, option = name.replace("_", "-")) => h("label", { class: "field" }, titled(label, option), h("input", { class: "input", name, placeholder }));
  const element = h("form", { class: "building", onsubmit: begin },
    intro,
    h("div", { class: "zones" }, Object.entries(ROLES).map(zone)),
    h("details", {}, h("summary", {}, "If the import asks for more"),
      h("div", { class: "zones" },
        field("Time zone", "timezone", "Europe/Vaduz"),
        field("Encoding of CSV files", "encoding", "cp1252"),
        h("label", { class: "field" }, titled("01/02/2024 means", "day-first"),
          h("select", { class: "input", name: "day_first" }, [["", "What the column shows"], ["day", "1 February"], ["month", "2 January"]].map(([value, words]) => h("option", { value }, words)))),
        field("Columns, as field=header", "columns", "name=Titel; lat=Breite", "column"),
        field("Words for an empty cell", "missing", "n/a; unknown"),
        field("Sheet of a workbook", "sheet", "Places"),
        field("Within latitude, longitude, km", "around", "47.14, 9.52, 15"),
        field("Only this city", "city", "Vaduz"),
        field("A name for this source", "source", "editors"),
        field("Lowest and highest rating", "rating_scale", "1, 10"),
        field("The visitor, if no column says", "user", "ann"),
        h("label", { class: "editor-check" }, h("input", { type: "checkbox", name: "force" }), titled("Import in spite of a refusal", "force")))),
    said,
    h("div", { class: "actions" }, submit, check, h("span", { class: "note" }, "The first training downloads a text model. Your data stays on this server.")),
    outcome);
  return { element, reload };
}

const pathOf = ({ role, name }) => `uploads/${role}/${encodeURIComponent(name)}`;

function headline({ state, dry_run, account, automatic, files }) {
  if (state === "failed") return account ? "Imported, but not trained" : files.length ? "Nothing was imported" : "The training failed";
  if (state !== "done") return account || !files.length ? "Training…" : "Importing…";
  if (dry_run) return "Checked. Nothing has changed yet";
  return files.length ? "Your guide is published" : automatic ? "Trained again by itself, as the data has grown" : "Trained again";
}

function jobCard(job, name) {
  const isPublished = job.account && !job.dry_run;
  return h("div", { class: "card padded" },
    h("header", {}, h("h3", {}, headline(job)), isPublished && h("a", { class: "button", href: `${ROOT}?${new URLSearchParams({ guide: name })}` }, "See it as a traveller")),
    isUnderWay(job) && h("label", { class: "field" }, h("span", {}, job.stage ?? "Starting"), h("progress", { value: job.done || null })),
    job.error && h("p", { class: "complaint", dir: "auto" }, job.error),
    job.account && h("pre", { tabindex: 0, "aria-label": "The import's account", role: "group" }, job.account));
}
