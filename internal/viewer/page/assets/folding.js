// Lets folders stand for their modules, so that a large repository's graph stays small.

/**
 * Returns, for each module under a folder, the node that stands for it: itself, or a folder's path
 * with a slash at its end. Folders are opened from the top, the smallest first, while there is room.
 * @param {string[]} modules
 * @param {string} top A folder's path, or "" for the root.
 * @param {number} most
 */
export function fold(modules, top, most) {
  /** @type {(members: string[], folder: string) => Map<string, string[]>} */
  const split = (members, folder) => {
    const parts = Map.groupBy(members, (path) => (`${path}/` === folder ? path : `${folder}${path.slice(folder.length).split("/")[0]}/`));
    return new Map([...parts].map(([key, inside]) => [inside.length === 1 ? inside[0] : key, inside]));
  };
  const nodes = split(modules, top && `${top}/`);
  for (let isGrowing = true; isGrowing; ) {
    isGrowing = false;
    for (const [key, members] of [...nodes].sort((a, b) => a[1].length - b[1].length)) {
      const parts = key.endsWith("/") ? split(members, key) : undefined;
      if (!parts || (nodes.size - 1 + parts.size > most && nodes.size > 1)) continue;
      nodes.delete(key);
      for (const [part, inside] of parts) nodes.set(part, inside);
      isGrowing = true;
    }
  }
  return new Map([...nodes].flatMap(([key, members]) => members.map((module) => [module, key])));
}
