// The operator's name on the traveller's page.

import { announce, fill, h } from "../shared/dom.js";
import { section } from "./parts.js";

const USUAL_COLOUR = "#c4391a";
const LOGO_PX = 512;

export function appearanceSection(api) {
  return section("Your name on the traveller's page", () => api.get(""), ({ brand }) => form(api, brand));
}

function form(api, brand) {
  const input = (name, attributes = {}) => h("input", { class: "input", name, value: brand[name], dir: "auto", ...attributes });
  const field = (label, control, note) => h("label", { class: "field" }, h("span", {}, label), control, note && h("small", { class: "note" }, note));
  const [said, saved, shown] = [h("p", { class: "complaint", role: "alert" }), h("span", { class: "note" }), h("div", { class: "logo-preview" })];
  let logo; // undefined while it is unchanged

  function showLogo(src) {
    const remove = () => showLogo((logo = null));
    fill(shown, src && [h("img", { src, alt: "Your logo" }), h("button", { type: "button", class: "button quiet", onclick: remove }, "Remove")]);
  }

  async function takeLogo({ target }) {
    fill(said);
    try {
      const picture = await scaledDown(target.files[0]);
      logo = picture.split(",")[1];
      showLogo(picture);
    } catch {
      fill(said, "That file is no picture that this browser can read. Choose a PNG, JPEG or WebP file.");
    }
    target.value = ""; // or the same file could not be chosen again
  }

  async function save(event) {
    event.preventDefault();
    const { frames, colour, ...texts } = Object.fromEntries(new FormData(event.target));
    fill(said);
    fill(saved);
    try {
      await api.put("brand", { ...texts, logo, colour: colour === USUAL_COLOUR ? null : colour, frames: frames.split(/[\s,]+/).filter(Boolean) });
      fill(saved, "Saved. Travellers see it when they next open the page.");
      announce("Saved.");
    } catch (error) {
      fill(said, error.message);
    }
  }

  showLogo(brand.logo && api.url(`logo?v=${brand.logo}`));
  return h("form", { class: "card appearance", onsubmit: save, oninput: () => fill(saved) },
    field("Title", input("title", { maxlength: 60 }), "In place of the folder's name."),
    field("Colour", input("colour", { type: "color", value: brand.colour ?? USUAL_COLOUR }), "Darkened or lightened until text can be read."),
    h("div", { class: "whole" }, field("A line of welcome", input("welcome", { maxlength: 200 }))),
    field("Logo", h("span", { class: "button editor-file" }, "Choose a picture", h("input", { class: "visually-hidden", type: "file", accept: "image/png,image/jpeg,image/webp", onchange: takeLogo }))),
    shown,
    field("Privacy notice", input("privacy", { type: "url", placeholder: "https://" })),
    field("Contact", input("contact"), "An email address, or the address of a page."),
    h("div", { class: "whole" }, field("Sites that may show the page in a frame", input("frames", { value: brand.frames.join(" ") }), "Such as https://www.example.org, with spaces between. This page can never be framed.")),
    h("div", { class: "whole" }, said, h("div", { class: "actions" }, h("button", { class: "button primary" }, "Save"), saved)));
}

/** As a data: address, small enough to send whatever a camera made of it. */
async function scaledDown(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LOGO_PX / picture.width, LOGO_PX / 2 / picture.height);
  const canvas = h("canvas", { width: Math.ceil(picture.width * scale), height: Math.ceil(picture.height * scale) });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}
