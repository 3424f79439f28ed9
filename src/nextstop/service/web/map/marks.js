// The signs that stand for places.

const METRES_ROUND_THE_WORLD = 40_075_017;
const NEIGHBOURHOOD_METRES = 170;
const SQUARE = new Path2D("M-4.5-7h9a2.5 2.5 0 0 1 2.5 2.5v9a2.5 2.5 0 0 1-2.5 2.5h-9a2.5 2.5 0 0 1-2.5-2.5v-9a2.5 2.5 0 0 1 2.5-2.5z");
const TRAIN = new Path2D("M-2-4.5h4a1.5 1.5 0 0 1 1.5 1.5v4a1.5 1.5 0 0 1-1.5 1.5l1.5 2.3h-1.3l-1.2-2h-2l-1.2 2h-1.3l1.5-2.3a1.5 1.5 0 0 1-1.5-1.5v-4a1.5 1.5 0 0 1 1.5-1.5zM-2.4-3v2.4h4.8v-2.4z");

// A mark is painted in the fill colour, with a halo in the stroke colour.
export const DOT = {
  radius: 3.25,
  paint(paint, [x, y]) {
    circle(paint, x, y, DOT.radius);
    paint.stroke();
    paint.fill();
  },
};

export const STATION = {
  radius: 7,
  paint(paint, point) {
    paint.save();
    paint.translate(...point);
    paint.stroke(SQUARE);
    paint.fill(SQUARE);
    paint.fillStyle = paint.strokeStyle;
    paint.fill(TRAIN);
    paint.restore();
  },
};

/** Every place as a speck. Where there are no streets, a tint round each shows the shape of the town. */
export function paintSpecks(paint, tiles, view, hasStreets, colour) {
  const specks = (radius, colourOf) => {
    const [cell, painted] = [radius * 0.7, new Set()]; // a disc that another all but covers is not worth its time
    for (const { dots, left, top, scale } of tiles) {
      for (const [group, steps] of Object.entries(dots)) {
        paint.fillStyle = colour(colourOf(group));
        for (let at = 0; at < steps.length; at += 2) {
          const [x, y] = [left + steps[at] * scale, top + steps[at + 1] * scale];
          if (Math.min(x, y, view.width - x, view.height - y) < -radius) continue;
          const square = Math.round(x / cell) * 65_536 + Math.round(y / cell);
          if (painted.has(square)) continue;
          painted.add(square);
          circle(paint, x, y, radius);
          paint.fill();
        }
      }
    }
  };
  if (!hasStreets) {
    const metres = (METRES_ROUND_THE_WORLD * Math.cos((view.bounds.getCenter().lat * Math.PI) / 180)) / (256 * 2 ** view.zoom);
    specks(Math.max(5, Math.min(48, NEIGHBOURHOOD_METRES / metres)), () => "town-ground");
  }
  if (!hasStreets || view.zoom >= 17.5) specks(Math.max(1.2, Math.min(2.5, (view.zoom - 8) / 3)), (group) => `${group}-dot`);
}

function circle(paint, x, y, radius) {
  paint.beginPath();
  paint.arc(x, y, radius, 0, 2 * Math.PI);
}
