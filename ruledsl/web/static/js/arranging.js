// Sets several boards out on one canvas. A player's own boards stay together.

const GAP = 24;
/** How much wider than high the room for the boards usually is. */
const ASPECT = 1.25;

/** Puts boxes in rows of at most `width`, each centred. Gives the whole, with each box's `left` and `top`. */
function shelved(boxes, width) {
  const rows = [];
  for (const box of boxes) {
    const row = rows.at(-1);
    if (row && row.width + GAP + box.width <= width && row.personal === box.personal) {
      row.boxes.push({ ...box, left: row.width + GAP });
      row.width += GAP + box.width;
    } else rows.push({ boxes: [{ ...box, left: 0 }], width: box.width, personal: box.personal });
  }
  const widest = Math.max(...rows.map((row) => row.width));
  let top = 0;
  const placed = rows.flatMap((row) => {
    const moved = row.boxes.map((box) => ({ ...box, left: box.left + (widest - row.width) / 2, top }));
    top += GAP + Math.max(...row.boxes.map((box) => box.height));
    return moved;
  });
  return { width: widest, height: top - GAP, placed };
}

/** Each box has a `width`, a `height` and a `seat`. They come back in the same order, as large as they can be drawn. */
export function arranged(boxes) {
  const seats = [...new Set(boxes.map((box) => box.seat).filter(Boolean))];
  const total = boxes.reduce((sum, box) => sum + GAP + box.width, 0);
  const tries = Array.from({ length: 40 }, (_, step) => (total * (step + 1)) / 40).flatMap((width) =>
    [1, 2].map((abreast) => {
      const own = (seat) => ({ ...shelved(boxes.filter((box) => box.seat === seat), width / abreast), personal: true });
      return shelved([...boxes.filter((box) => !box.seat), ...seats.map(own)], width);
    }),
  );
  const room = (each) => Math.max(each.width, each.height * ASPECT);
  const best = tries.reduce((one, other) => (room(other) < room(one) ? other : one));
  const within = (group) => group.placed?.map((box) => ({ ...box, left: group.left + box.left, top: group.top + box.top })) ?? group;
  return { ...best, placed: best.placed.flatMap(within) };
}
