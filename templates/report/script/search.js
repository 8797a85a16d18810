// The one rule by which every view matches a search. report/numbers.py says how a row's numbers are written.

// How well a word fits a row. A row's rank is the sum for all words, and the lowest stands first.
const EXACT = 0, ALIAS = 0.5, NEAR = 1, INSIDE = 2, IN_TEXT = 3, BY_CHANCE = 4, MISS = Infinity;

// Tools differ in letter case, and in what they put between the parts of a name.
const folded = (name) => name.toLowerCase().replace(/[.:-]/g, "_");
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const hex = (digits) => BigInt(digits).toString(16);

// The first of the `names` is the row's own. `numbers` is undefined for what has none, such as a PMU, and
// digits are then just text.
function searchable(names, text, numbers) {
  return { names: ` ${folded(names)} `, text: text.toLowerCase(), numbers: numbers === undefined ? null : ` ${numbers} ` };
}

function byValue(...forms) {
  const wanted = forms.map((form) => ` ${form} `);
  return ({ numbers }) => {
    const form = wanted.find((each) => numbers.includes(each));
    if (!form) return MISS;
    return numbers.lastIndexOf("|", numbers.indexOf(form)) < 0 ? EXACT : NEAR;
  };
}

function byPattern(field, source, rank) {
  const pattern = new RegExp(source);
  return (row) => (pattern.test(row[field]) ? rank : MISS);
}

function byWord(word) {
  const name = folded(word);
  if (/[*?]/.test(word)) {
    const glob = literal(name.replace(/\*+/g, "*")).replaceAll("\\?", "[^ ]").split("\\*");
    // Each part is taken at its first fit and never tried again, so that many stars cost no more than one.
    const middle = glob.slice(1, -1).map((part, index) => `(?=([^ ]*?${part}))\\${index + 1}(?:)`);
    return byPattern("names", ` ${glob[0]}${middle.join("")}${glob.length > 1 ? `[^ ]*${glob.at(-1)}` : ""} `, NEAR);
  }
  const [whole, first, later] = [` ${name} `, ` ${name}`, `_${name}`];
  const inText = byPattern("text", `(?<![a-z0-9])${literal(word)}`, IN_TEXT);
  return (row) => {
    if (!row.names.includes(name)) return inText(row);
    if (row.names.includes(whole)) return row.names.startsWith(whole) ? EXACT : ALIAS;
    return row.names.includes(first) || row.names.includes(later) ? NEAR : INSIDE;
  };
}

const best = (...tests) => (row) => tests.reduce((rank, test) => Math.min(rank, test(row)), MISS);

// 0x11, 17, perf's r11 or event=0x11; null for any other word.
function byNumber(word, isAlone) {
  const [, term, digits] = word.match(/^(?:(\w+)=)?(0x[0-9a-f]+|\d+)$/) ?? [];
  if (term) return byValue(term === "config" ? `r${hex(digits)}` : `${term}=${hex(digits)}`);
  if (digits) {
    const value = byValue(hex(digits), `r${hex(digits)}`);
    if (digits.startsWith("0x")) return value;
    // A decimal number may also be a word of a name, as in LATENCY_GT_128, or of a phrase such as "level 2".
    const inName = byPattern("names", `[ _]${digits}[ _]`, INSIDE);
    if (isAlone) return best(value, inName);
    return best(inName, byPattern("text", `\\b${digits}\\b`, IN_TEXT), (row) => value(row) + BY_CHANCE);
  }
  if (!/^r[0-9a-f]+$/.test(word)) return null;
  const raw = byValue(`r${hex(`0x${word.slice(1)}`)}`);
  // "read" is a word too, and "r3" the start of R3QPI.
  return best(raw, /\d/.test(word) ? byPattern("names", `[ _]${word}`, INSIDE) : byWord(word));
}

// The rows in which every word fits, the best first. `describe` gives what `searchable` made of a row.
function search(rows, text, describe) {
  const terms = text.replace(/^\s*\w+\/(?=\w+=)/, ""); // of perf's cpu/event=0x11/
  const words = terms.toLowerCase().split(/[\s,/]+/).filter(Boolean);
  if (!words.length) return rows;
  const tests = words.map((word) => {
    const [asNumber, asWord] = [byNumber(word, words.length === 1), byWord(word)];
    return (row) => (asNumber && row.numbers !== null ? asNumber : asWord)(row);
  });
  const ranked = [];
  for (const row of rows) {
    const facts = describe(row);
    const rank = tests.reduce((sum, test) => (sum === MISS ? sum : sum + test(facts)), 0);
    if (rank !== MISS) ranked.push([rank, row]);
  }
  return ranked.sort(([first], [second]) => first - second).map(([, row]) => row);
}
