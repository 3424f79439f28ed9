// Paints the ground: areas, then streets with their casings. Colours are named in map.css.

/** A width in pixels at each of a few zooms. Between them it grows geometrically, as things on the ground do. */
function widths(stops) {
  const zooms = Object.keys(stops).map(Number);
  return (zoom) => {
    const next = zooms.findIndex((stop) => stop >= zoom);
    if (next <= 0) return stops[zooms.at(next)];
    const [low, high] = [zooms[next - 1], zooms[next]];
    return stops[low] * (stops[high] / stops[low]) ** ((zoom - low) / (high - low));
  };
}

const STREETS = [
  { kind: "lane", colour: "street", width: widths({ 15: 1, 17: 3, 20: 18 }), casedFrom: 16 },
  { kind: "promenade", colour: "plaza", width: widths({ 13: 0.6, 15: 2.2, 17: 6, 20: 40 }), casedFrom: 14.5 },
  { kind: "street", colour: "street", width: widths({ 12: 0.5, 15: 2.8, 17: 8, 20: 52 }), casedFrom: 13.5 },
  { kind: "avenue", colour: "street", width: widths({ 11: 0.7, 15: 4, 17: 10, 20: 60 }), casedFrom: 12 },
  { kind: "road", colour: "road", width: widths({ 8: 0.6, 12: 1.6, 15: 4.6, 17: 11, 20: 66 }), casedFrom: 11 },
  { kind: "highway", colour: "highway", width: widths({ 5: 0.7, 12: 2.2, 15: 5.5, 17: 12, 20: 70 }), casedFrom: 9 },
];
const edgeOf = (colour) => `${colour === "plaza" ? "street" : colour}-edge`;
const casing = widths({ 12: 0.8, 16: 1.4, 19: 2 });

// From the bottom up. A layer without a width is filled. Cropping hides the outline where a tile's edge has cut an area.
const LAYERS = [
  ...["land", "wood", "park", "grass", "pitch", "sand"].map((kind) => ({ kind })),
  { kind: "stream", colour: "water", width: widths({ 14: 1, 20: 8 }) },
  { kind: "river", colour: "water", width: widths({ 8: 0.8, 14: 3, 20: 30 }) },
  { kind: "water", colour: "shore", width: widths({ 10: 0.8, 17: 2 }) },
  { kind: "water" },
  { kind: "ferry", colour: "shore", width: () => 1.2, dashes: [5, 4] },
  { kind: "pier", colour: "land" },
  { kind: "jetty", colour: "land", width: widths({ 14: 0.8, 17: 3, 20: 20 }) },
  { kind: "plaza" },
  { kind: "runway", colour: "building", width: widths({ 10: 1.5, 17: 50 }) },
  { kind: "tunnel", colour: "tunnel", width: widths({ 13: 1, 17: 3.5, 20: 10 }), dashes: [1.6, 1] },
  { kind: "building" },
  { kind: "building", colour: "building-edge", width: widths({ 16: 0.4, 19: 1 }), from: 16, cropped: true },
  { kind: "path", colour: "path", width: widths({ 15: 0.6, 17: 1.2, 20: 4 }) },
  { kind: "steps", colour: "steps", width: widths({ 16: 2, 18: 4, 20: 10 }), dashes: [0.3, 0.3] },
  ...STREETS.map(({ kind, colour, width, casedFrom }) => ({
    kind,
    colour: edgeOf(colour),
    width: (zoom) => width(zoom) + (zoom >= casedFrom ? casing(zoom) : 0),
  })),
  ...STREETS.map((street) => ({ ...street, from: street.casedFrom })),
  { kind: "tram", colour: "tram", width: widths({ 16: 0.5, 19: 1.2 }), from: 16.5 },
  { kind: "rail", colour: "rail", width: widths({ 10: 0.7, 16: 1, 19: 3 }) },
  { kind: "rail", colour: "land", width: widths({ 17: 0.7, 19: 1.6 }), dashes: [7, 7], from: 17.5 },
];

/** `colour(name)` gives a colour of map.css. */
export function paintScenery(paint, tiles, zoom, colour) {
  paint.lineJoin = "round";
  for (const { kind, width, dashes = [], from = 0, cropped, colour: name = kind } of LAYERS) {
    if (zoom < from) continue;
    paint.fillStyle = paint.strokeStyle = colour(name);
    paint.lineCap = dashes.length ? "butt" : "round";
    for (const { paths, left, top, scale, extent } of tiles) {
      const path = paths.get(kind);
      if (!path) continue;
      paint.save();
      paint.transform(scale, 0, 0, scale, left, top);
      if (cropped) paint.clip(new Path2D(`M0 0H${extent}V${extent}H0Z`));
      if (width) {
        const thickness = (paint.lineWidth = width(zoom) / scale);
        paint.setLineDash(dashes.map((length) => length * thickness));
        paint.stroke(path);
      } else paint.fill(path);
      paint.restore();
    }
  }
}
