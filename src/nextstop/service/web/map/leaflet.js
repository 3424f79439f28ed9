// The minified build, a third the size of the ES module, announces itself as a global.
import "../leaflet/leaflet.js";

export const L = window.L;
