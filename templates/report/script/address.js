// The address holds the view, the selection, the search and the order, as in #events/cpu/BUS_ACCESS?q=bus.

const WRITE_DELAY = 150; // ms: browsers ignore a page that changes its address at every repeat of a key

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

const address = {
  pending: null,

  read() {
    const [path, ...query] = location.hash.slice(1).split("?");
    const parts = path.split("/").map(decoded);
    const options = Object.fromEntries(new URLSearchParams(query.join("?") || location.search));
    return { parts, path: parts.map(encodeURIComponent).join("/"), options };
  },

  format(path, options) {
    const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
    return `#${path}${query && "?"}${query}`;
  },

  // Notes where the reader is, with no new step in the history.
  replace(hash) {
    this.cancel();
    this.pending = setTimeout(() => this.replaceNow(hash), WRITE_DELAY);
  },

  replaceNow(hash) {
    this.cancel();
    history.replaceState(null, "", location.pathname + hash);
  },

  cancel() {
    clearTimeout(this.pending);
  },
};
