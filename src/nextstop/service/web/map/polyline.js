// The Encoded Polyline format, in which a journey's legs carry their way.

/** Gives [lat, lon] for each point. */
export function decoded(polyline) {
  const steps = (polyline.match(/[_-~]*[?-^]/g) ?? []).map((letters) => {
    const folded = [...letters].reduceRight((sum, letter) => 32 * sum + ((letter.charCodeAt() - 63) & 31), 0);
    return folded % 2 ? -(folded + 1) / 2 : folded / 2;
  });
  const points = [];
  for (let at = 0, lat = 0, lon = 0; at + 1 < steps.length; at += 2) {
    points.push([(lat += steps[at]) / 1e5, (lon += steps[at + 1]) / 1e5]);
  }
  return points;
}
