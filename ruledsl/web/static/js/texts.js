// The latest that the server has said of each file, whether or not the rules on the table use it.

const known = new Map();

export const described = (id) => known.get(id);

/** Answers can arrive out of order, so each description has the version of the rules that it is from. */
export function note(file) {
  if (file && !(known.get(file.id)?.version > file.version)) known.set(file.id, file);
}

export function move(old, id) {
  if (known.has(old)) known.set(id, { ...known.get(old), id });
  known.delete(old);
}
