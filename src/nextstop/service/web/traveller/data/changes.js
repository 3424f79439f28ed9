// How one part of the page tells the others that something changed.

const changes = new EventTarget();

export const emit = (name, detail) => changes.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener) => changes.addEventListener(name, (event) => listener(event.detail));
