// The scan's data, and the helpers that turn it into elements. Scanned text only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const scan = JSON.parse(byId("data").textContent);
const SEVERITIES = ["error", "warning", "info"];

// What a release does with a tokenizer, best first: its verdict, with `loads` split by token drift.
const STATES = {
  loads: "loads",
  "may-differ": "loads, ids may differ",
  differs: "loads, ids differ",
  "remote-code": "remote code",
  unusable: "unusable",
  fails: "fails",
  unknown: "unknown",
};

const cell = (column, index) => column.values[column.codes[index]];

function row(table, index) {
  const fields = {};
  for (const name in table) fields[name] = cell(table[name], index);
  return fields;
}

const stateOf = (verdict, tokens) => (verdict === "loads" && tokens in STATES ? tokens : verdict);

// Values stay in their columns until they are needed. A tokenizer holds only row numbers, and a state per release.
class Tokenizer {
  states = [];
  verdicts = [];
  findings = [];

  constructor(index) {
    this.index = index;
  }
}
for (const [name, column] of Object.entries(scan.tokenizers)) {
  Object.defineProperty(Tokenizer.prototype, name, {
    get() {
      return cell(column, this.index);
    },
  });
}

const tokenizers = scan.tokenizers.name.codes.map((_, index) => new Tokenizer(index));
scan.verdicts.owner.codes.forEach((_, index) => {
  const { owner, transformers, verdict, tokens } = scan.verdicts;
  const tokenizer = tokenizers[cell(owner, index)];
  tokenizer.verdicts.push(index);
  tokenizer.states[scan.releases.indexOf(cell(transformers, index))] = stateOf(cell(verdict, index), cell(tokens, index));
});
scan.findings.owner.codes.forEach((_, index) => tokenizers[cell(scan.findings.owner, index)].findings.push(index));

const hasDownloads = tokenizers.some((tokenizer) => tokenizer.downloads !== null);
const number = new Intl.NumberFormat("en").format;
const rounded = new Intl.NumberFormat("en", { notation: "compact" }).format;

// Control, invisible and direction-changing characters are spelled out, as in the terminal.
function printable(text) {
  return String(text).replace(/(?! )[\p{C}\p{Z}]/gu, (character) => {
    const named = { "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character];
    return named ?? `\\u{${character.codePointAt(0).toString(16)}}`;
  });
}

// element("button.link", {onclick}, "text", child). Children that are null or false are left out.
function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length) node.className = classes.join(" ");
  for (const child of children.flat(2)) {
    if (child !== null && child !== false) node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

// A message, with its `quoted` parts as code.
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));

const badge = (kind, text = kind) => element(`span.badge.${kind}`, {}, text);

