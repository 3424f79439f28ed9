// A place's photo. It is made small here, since a request is; the server then keeps only its pixels.

import { fill, h, isolated } from "../../shared/dom.js";
import { actionButton, complaint } from "./pieces.js";

const LONGEST_SIDE = 1600;
const MOST_CHARACTERS = 950_000; // of Base64, within the limit of a request

async function shrunk(file) {
  const picture = await createImageBitmap(file).catch(() => null);
  if (!picture) throw new Error("This file is no picture that the browser can read. Choose a JPEG, PNG or WebP file.");
  for (let side = LONGEST_SIDE; ; side *= 0.8) {
    const scale = Math.min(1, side / Math.max(picture.width, picture.height));
    const canvas = h("canvas", { width: Math.ceil(picture.width * scale), height: Math.ceil(picture.height * scale) });
    const paint = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
    paint.fillRect(0, 0, canvas.width, canvas.height);
    paint.drawImage(picture, 0, 0, canvas.width, canvas.height);
    const address = canvas.toDataURL("image/jpeg", 0.9);
    if (address.length <= MOST_CHARACTERS) return address;
  }
}

export function photoPart(editor, place, form, act) {
  const [said, chosen] = [complaint(), h("div", { class: "editor-stack" })];
  const image = place.fields.image.value;
  const file = h("input", { class: "visually-hidden", type: "file", accept: "image/jpeg,image/png,image/webp", onchange: choose });
  const current = h(
    "div",
    { class: "editor-stack" },
    image?.startsWith("photos/") ? h("img", { class: "editor-photo", src: editor.api.url(image), alt: "The place's photo" }) : h("p", { class: "note" }, image ? ["On another site, so travellers are not shown it: ", isolated(image)] : "No photo yet."),
    image && form.field("image_credit"),
    h("div", { class: "actions" }, h("label", { class: "button editor-file" }, file, image ? "Choose another photo" : "Choose a photo"), image && actionButton("Remove photo", said, () => act("change", { fields: { image: null } }, "The photo is removed.")), form.origin("image", "photo")),
  );

  async function choose() {
    let address;
    try {
      address = await shrunk(file.files[0]);
    } catch (error) {
      return fill(said, error.message);
    } finally {
      file.value = "";
    }
    const credit = h("input", { class: "input", dir: "auto", placeholder: "Who took it, and its licence", onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), upload.click()) });
    const upload = actionButton("Upload", said, () => act("set_photo", { photo: address.split(",")[1], credit: credit.value }, "The photo is saved."), { class: "button primary" });
    const cancel = () => {
      fill(chosen);
      current.hidden = false;
    };
    current.hidden = true;
    fill(said);
    fill(chosen, h("img", { class: "editor-photo", src: address, alt: "The chosen photo" }), h("label", { class: "field" }, h("span", {}, "Credit"), credit), h("div", { class: "actions" }, upload, h("button", { class: "button", type: "button", onclick: cancel }, "Cancel")));
    credit.focus();
  }

  return [current, chosen, said];
}
