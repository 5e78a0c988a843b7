// This script unpacks a match, whose patches are described in patches.py. Frames share the parts that no patch
// changes, so all of them fit in memory and seeking is a lookup. No code may therefore change a frame.
function applyPatch(old, patch) {
  if (patch === 0) return old;
  if (Array.isArray(patch)) {
    if (patch.length === 1) return patch[0];
    const [start, count, items] = patch;
    return old.slice(0, start).concat(items, old.slice(start + count));
  }
  const value = Array.isArray(old) ? old.slice() : { ...old };
  for (const [key, change] of Object.entries(patch)) {
    if (change.length === 0) delete value[key];
    else value[key] = applyPatch(old[key], change);
  }
  return value;
}

function applyPatches(patches) {
  let value = null;
  return patches.map((patch) => (value = applyPatch(value, patch)));
}

const metricKey = (name) => `metric:${name}`, isMetric = (key) => key.startsWith(metricKey(""));

async function unpackMatch(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  const match = await new Response(stream).json();
  match.frames = applyPatches(match.frames);
  for (const seat of match.seats) {
    seat.sights &&= applyPatches(seat.sights);
    // For each position, `latest` holds the last position up to it in which the seat was asked to move.
    let latest = -1;
    seat.latest = seat.times.map((ms, at) => (latest = ms === null ? latest : at));
    // A metric is charted like the other series, under a key that no name can make clash with theirs.
    for (const [name, values] of Object.entries(seat.metrics)) seat[metricKey(name)] = values;
  }
  return match;
}
