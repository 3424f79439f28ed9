// The tiles that cover a view, fetched once and kept ready to paint.

const DEEPEST = 18;
const TILE_PIXELS = 512;
const KEPT = 160;

/** Of a path in a tile: x and y of the first point, then of each step. */
function pointsOf(path) {
  const points = [];
  for (let at = 0, x = 0, y = 0; at < path.length; at += 2) points.push([(x += path[at]), (y += path[at + 1])]);
  return points;
}

/**
 * Returns a function from a view to its tiles, each with its `left`, `top` and `scale` in the view.
 * One that could not be fetched is null, and is asked for again next time.
 */
export function tileSource(url) {
  const kept = new Map();

  function fetched(key) {
    const tile = kept.get(key) ?? load(key);
    kept.delete(key); // the map stays in order of last use
    kept.set(key, tile);
    if (kept.size > KEPT) kept.delete(kept.keys().next().value);
    return tile;
  }

  async function load(key) {
    try {
      const response = await fetch(`${url}/${key}`, { signal: AbortSignal.timeout(15_000) });
      if (!response.ok) throw new Error(response.statusText);
      const { extent, shapes = {}, dots = {}, labels } = await response.json();
      const paths = Object.entries(shapes).map(([kind, lines]) => [kind, pathOf(lines)]);
      return { extent, paths: new Map(paths), dots, labels: labels.map((label) => ({ ...label, points: pointsOf(label.path) })) };
    } catch {
      kept.delete(key);
      return null;
    }
  }

  return (view) => {
    const z = Math.max(0, Math.min(DEEPEST, Math.round(view.zoom - 1.25)));
    const side = TILE_PIXELS * 2 ** (view.zoom - 1 - z);
    const across = (from, length) => {
      const [first, last] = [Math.floor(from / side), Math.floor((from + length) / side)];
      return Array.from({ length: last - first + 1 }, (_, step) => first + step);
    };
    const placed = async (x, y) => {
      const tile = await fetched(`${z}/${x & (2 ** z - 1)}/${y}`); // the world repeats to the east and west
      return tile && { ...tile, left: x * side - view.left, top: y * side - view.top, scale: side / tile.extent };
    };
    const rows = across(view.top, view.height).filter((y) => y >= 0 && y < 2 ** z);
    return Promise.all(rows.flatMap((y) => across(view.left, view.width).map((x) => placed(x, y))));
  };
}

function pathOf(lines) {
  const path = new Path2D();
  for (const line of lines) pointsOf(line).forEach(([x, y], at) => (at ? path.lineTo(x, y) : path.moveTo(x, y)));
  return path;
}
