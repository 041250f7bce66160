// The card that compares releases. A few get a bar each. Many share a chart, and the chosen one gets the bar.

const ROOMY_COLUMNS = 20;
const statesOn = (place) => Object.keys(STATES).filter((state) => scan.tallies[place].states[state]);

// A stretch of a bar, as long as its share of the whole.
function sized(node, size, title) {
  node.style.flex = `${size} 1 0`;
  if (title) node.title = printable(title);
  return node;
}

function drawRelease(place) {
  const release = scan.releases[place];
  const stack = element("div.stack", { ariaHidden: "true" });
  const legend = element("div.legend", {});
  for (const state of statesOn(place)) {
    const [count, label] = [scan.tallies[place].states[state], STATES[state]];
    const filter = { label: `${release}: ${label}`, test: ({ profile }) => profile.states[place] === state };
    stack.append(sized(filterButton(`span.${state}`, filter), count, `${number(count)} ${label}`));
    legend.append(filterButton(`button.${state}`, filter, element("b", {}, number(count)), ` ${label}`));
  }
  const isReference = place === 0 && scan.releases.length > 1;
  const name = element("b", {}, release, isReference && element("small.muted", {}, "reference"));
  return element("div.release", {}, name, stack, legend);
}

function drawChart() {
  const turned = scan.releases.length > ROOMY_COLUMNS ? ".turned" : "";
  const hasLongFigures = scan.tallies.some(({ harmed }) => harmed > 999);
  const chosen = element("div", {});
  const columns = new Map(scan.order.map((place) => [place, drawColumn(place)]));

  function choose(place) {
    for (const [other, column] of columns) column.ariaPressed = String(other === place);
    chosen.replaceChildren(drawRelease(place));
  }

  function drawColumn(place) {
    const { states, harmed } = scan.tallies[place];
    const isBest = scan.best.includes(place);
    const facts = [place === 0 && "the reference", `harms ${number(harmed)}`, isBest && "the fewest"];
    const label = printable(`${scan.releases[place]}: ${facts.filter(Boolean).join(", ")}`);
    return element(
      `button${isBest ? ".best" : ""}${place === 0 ? ".reference" : ""}`,
      { title: label, ariaLabel: label, onclick: () => choose(place) },
      element(`small${hasLongFigures ? turned : ""}`, {}, number(harmed)),
      element("span.column", {}, statesOn(place).map((state) => sized(element(`span.${state}`, {}), states[state]))),
      element(`span.version${turned}`, {}, scan.releases[place]),
    );
  }

  choose(0);
  const seen = Object.keys(STATES).filter((state) => scan.tallies.some(({ states }) => states[state]));
  return [
    element("p.muted", {}, "Above each release is the number of tokenizers that it harms. Choose one for its counts."),
    element("div.chart", {}, [...columns.values()]),
    element("div.legend.key", {}, seen.map((state) => element(`span.${state}`, {}, STATES[state]))),
    chosen,
  ];
}

function drawTile({ kind, label, when, rules, members }) {
  const affected = new Set(members);
  const filter = {
    label: `${label} ${when}`,
    test: (tokenizer) => affected.has(tokenizer.index),
    rules: rules.map(([rule]) => rule),
  };
  const main = rules.slice(0, 2).map(([rule, count]) => element("small", {}, `${rule} (${number(count)})`));
  const headline = element("span", {}, element("span.ink", {}, number(members.length)), ` ${label}`);
  return filterButton(`button.tile.${kind}`, filter, headline, scan.crowded && element("b", {}, when), main);
}

function drawMove({ title, shifts }) {
  const heading = element("h3", {}, title);
  if (!shifts.length) return [heading, element("p", {}, "No tokenizer stops working or gives other ids.")];
  const tiles = element("div.tiles", {});
  const toggle = element("button.link.toggle", { hidden: !shifts.some((shift) => shift.minor) });
  const show = (everything) => {
    tiles.replaceChildren(...shifts.filter((shift) => everything || !shift.minor).map(drawTile));
    toggle.textContent = everything ? "Show the largest groups" : `Show all ${number(shifts.length)} groups`;
    toggle.onclick = () => show(!everything);
  };
  show(false);
  return [heading, tiles, toggle];
}

// One tokenizer's states, from the oldest release to the newest.
function drawStrip({ runs, sentence }) {
  const parts = runs.map(([name, state, places]) => sized(element(`span.${state}`, {}), places.length, `${name}: ${STATES[state]}`));
  return element("div.timeline", {}, element("span.strip", { ariaHidden: "true" }, parts), element("small", {}, sentence));
}

byId("best").append(printable(scan.best_release.join(" ")));
byId("releases").append(...(scan.crowded ? drawChart() : scan.order.map(drawRelease)));
byId("moves").append(...scan.moves.flatMap(drawMove));

