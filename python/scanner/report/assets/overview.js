// The top of the page. Every figure in it is a button that filters the table.

const CAUSES_SHOWN = 10;

function filterButton(selector, filter, ...children) {
  return element(selector, { onclick: () => showOnly(filter) }, ...children);
}

function drawRelease(release, position) {
  const counts = {};
  for (const { states } of tokenizers) counts[states[position]] = (counts[states[position]] ?? 0) + 1;
  const stack = element("div.stack", { ariaHidden: "true" });
  const legend = element("div.legend", {});
  for (const [state, label] of Object.entries(STATES)) {
    if (!counts[state]) continue;
    const filter = { label: `${release}: ${label}`, test: (tokenizer) => tokenizer.states[position] === state };
    const segment = filterButton(`span.${state}`, filter);
    segment.title = `${number(counts[state])} ${label}`;
    segment.style.flex = `${counts[state]} 1 0`;
    stack.append(segment);
    legend.append(filterButton(`button.${state}`, filter, element("b", {}, number(counts[state])), ` ${label}`));
  }
  const isReference = position === 0 && scan.releases.length > 1;
  const name = element("b", {}, release, isReference && element("small.muted", {}, "reference"));
  return element("div.release", {}, name, stack, legend);
}

function drawMove({ release, shifts }) {
  const tiles = shifts.map(({ kind, label, rules, members }) => {
    const affected = new Set(members);
    const filter = {
      label: `${label} on ${release}`,
      test: (tokenizer) => affected.has(tokenizer.index),
      rules: rules.map(([rule]) => rule),
    };
    const main = rules.slice(0, 2).map(([rule, count]) => element("small", {}, `${rule} (${number(count)})`));
    const headline = element("span", {}, element("span.ink", {}, number(members.length)), ` ${label}`);
    return filterButton(`button.tile.${kind}`, filter, headline, main);
  });
  return [
    element("h3", {}, `Moving from ${scan.releases[0]} to ${release}`),
    tiles.length ? element("div.tiles", {}, tiles) : element("p", {}, "No tokenizer stops working or gives other ids."),
  ];
}

function rankedItem({ kind, filter, figure, share, title, remark }) {
  const bar = element("span.bar", {});
  bar.style.width = `${100 * share}%`;
  const small = element("small", {}, remark);
  small.title = small.textContent;
  const parts = [element("b", {}, figure), bar, element("span.title", {}, title), small];
  return element("li", {}, filterButton(`button.${kind}`, filter, parts));
}

function hasCause(tokenizer, cause) {
  const { rule, severity, known } = scan.findings;
  return tokenizer.findings.some(
    (index) => cell(rule, index) === cause.rule && cell(severity, index) === cause.severity && !cell(known, index),
  );
}

function drawCauses(everything = false) {
  const measure = byId("ranking").value;
  const gravity = (cause) => SEVERITIES.indexOf(cause.severity);
  const causes = scan.causes.toSorted((a, b) => gravity(a) - gravity(b) || b[measure] - a[measure]);
  const shown = everything ? causes : causes.filter((cause) => cause.severity !== "info").slice(0, CAUSES_SHOWN);
  const largest = Math.max(1, ...shown.map((cause) => cause[measure]));
  const items = shown.map((cause) => {
    const other = measure === "downloads" ? `in ${number(cause.tokenizers)}` : `${rounded(cause.downloads)} downloads`;
    const facts = [
      cause.releases.length > 0 && cause.releases.length < scan.releases.length && `on ${cause.releases.join(", ")}`,
      hasDownloads && other,
      ...cause.fixes,
    ];
    return rankedItem({
      kind: cause.severity,
      filter: { label: cause.rule, test: (tokenizer) => hasCause(tokenizer, cause), rules: [cause.rule] },
      figure: measure === "downloads" ? rounded(cause.downloads) : number(cause.tokenizers),
      share: cause[measure] / largest,
      title: [
        element("code", {}, cause.rule),
        badge(cause.severity),
        element("span.muted", {}, facts.filter(Boolean).join(" · ")),
      ],
      remark: prose(cause.summary ?? cause.message),
    });
  });
  byId("causes").replaceChildren(...(items.length ? items : [element("li.muted", {}, "No errors or warnings.")]));
  Object.assign(byId("all-causes"), {
    hidden: !everything && shown.length === causes.length,
    textContent: everything ? "Show the top causes" : `Show all ${causes.length} causes`,
    onclick: () => drawCauses(!everything),
  });
}

function drawFamilies(column, what) {
  const families = scan.families[column];
  const items = families.map((family) =>
    rankedItem({
      kind: "family",
      filter: { label: `same ${what} as ${family.example}`, test: (tokenizer) => tokenizer[column] === family.hash },
      figure: number(family.tokenizers),
      share: family.tokenizers / families[0].tokenizers,
      title: element("span", { title: printable(family.example) }, element("span.muted", {}, "like "), family.example),
      remark: family.rule
        ? [`${number(family.with_errors)} with errors; `, element("code", {}, family.rule), ` in ${number(family.with_rule)}`]
        : "No errors",
    }),
  );
  byId(column).replaceChildren(...(items.length ? items : [element("li.muted", {}, `No ${what} is shared.`)]));
}

function switchTheme() {
  const root = document.documentElement;
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
}

byId("totals").append(scan.totals);
byId("caveats").append(printable(scan.caveats.join(" ")));
byId("theme").onclick = switchTheme;
byId("releases").append(...scan.releases.map(drawRelease));
byId("moves").append(...scan.moves.flatMap(drawMove));
byId("advice").append(...scan.advice.map((sentence) => element("p", {}, prose(sentence))));
byId("ranking-label").hidden = !hasDownloads;
byId("ranking").onchange = () => drawCauses();
drawCauses();
drawFamilies("vocab_hash", "vocabulary");
drawFamilies("template_hash", "chat template");

