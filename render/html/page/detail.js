// The side panel: all that is known about the chosen row or frame.
"use strict";
/* global page, element, button, swatch, bar, breakable, valueElement, changeElement, keepingFocus */
/* global valueAt, numberIn, formatShare, shownQuantities, hotLines, instructions, calls */
/* exported Detail */

/** @type {Record<string, string>} */
const FATES = {
  gone: "It has samples in the first run, and none in this one.",
  absent: "It has no samples in this run.",
  new: "It has no samples in the first run.",
};

/** @param {Quantity} quantity */
function explanation({ meaning, advice, formula, threshold, source, unit, estimate }) {
  const parts = {
    "What to try": advice,
    Formula: formula,
    Unit: unit,
    "Flagged when": threshold,
    Source: source,
  };
  const list = Object.entries(parts).flatMap(([term, text]) =>
    text ? [element("dt", "", term), element("dd", term === "Formula" ? "formula" : "", text)] : [],
  );
  const caution = estimate ? ` This is ${page.marks.estimate.meaning}.` : "";
  return element(
    "div",
    "explanation",
    element("p", "", (meaning ?? "") + caution),
    element("dl", "", ...list),
  );
}

/** @param {Value} value @param {Quantity} quantity */
function barWithWhisker({ number, low, high }, { colour }) {
  const made = bar([{ colour, percent: number }]);
  if (low) {
    const whisker = made.appendChild(element("span", "whisker"));
    whisker.style.left = `${low}%`;
    whisker.style.width = `${numberIn(high) - numberIn(low)}%`;
  }
  return made;
}

/** @param {Row} row */
function mixOf({ mix, packed, vectors }) {
  if (!mix) return "";
  const lines = Object.entries(mix).map(([kind, percent]) =>
    element(
      "tr",
      "",
      element("td", "", kind),
      element("td", "bars", bar([{ colour: "var(--plain)", percent: Number(percent) }])),
      element("td", "number", percent),
    ),
  );
  const width = vectors ? `, mostly in ${vectors}${Number(vectors) ? "-bit" : ""} vectors` : "";
  return element(
    "div",
    "counts mix",
    element("h3", "", "Instruction mix ", element("small", "", "% of its time")),
    element("table", "", ...lines),
    element(
      "p",
      "legend",
      packed ? `${packed}% of its floating-point arithmetic is packed${width}.` : "",
    ),
  );
}

/** @param {Row} row */
function levelsOf({ memory }) {
  if (!memory) return "";
  const measure = memory.some(([, , , mean]) => mean) ? "latency" : "samples";
  const headings = ["%", "Samples", "Mean", "p95", "TLB %"];
  const lines = memory.map(([title, percent, samples, mean, tail, misses, colour]) =>
    element(
      "tr",
      colour ? "" : "ruled",
      element("td", "", colour ? swatch(colour) : "", title),
      ...[percent, samples, mean, tail, misses].map((text) => element("td", "number", text ?? "")),
    ),
  );
  const head = element(
    "tr",
    "",
    element("th", "", "Level"),
    ...headings.map((text) => element("th", "number", text)),
  );
  return element(
    "div",
    "counts mix levels",
    element("h3", "", "Memory samples ", element("small", "", `% of its ${measure}`)),
    element("div", "scroll", element("table", "", head, ...lines)),
    element("p", "legend", "Mean and p95 are in cycles. TLB % is of the samples that missed it."),
  );
}

/** @param {Row} row @param {View} view */
function countsOf({ counts, index }, view) {
  if (!counts) return "";
  const lines = view.events.map((name, event) =>
    element("tr", "", element("td", "name", name), element("td", "number", counts[event])),
  );
  const made = element(
    "details",
    "counts",
    element("summary", "", `Event counts, ${view.repeats > 1 ? "mean of repeats" : "as sampled"}`),
    element("table", "", ...lines),
  );
  made.open = (view.countsOnly && index >= 0) || view.quantities.every(({ level }) => level === 0);
  return made;
}

/**
 * What the panel is about. `frame` and `function` are -1 where it has none.
 * @typedef {{frames: Frames, row: Row | undefined, frame: number, function: number}} Choice
 */

class Detail {
  /** @param {(frame: number) => void} onFrame For a caller or a callee that is chosen. */
  constructor(onFrame) {
    this.view = page.views[0];
    /** @type {Choice | undefined} */
    this.choice = undefined;
    /** The quantities whose explanations stay open from row to row. @type {Set<string>} */
    this.explained = new Set();
    const { views } = page;
    /** The same for every row, so that the panel keeps its shape.
     * @type {[string, boolean, (choice: Choice) => (Node | string)[]][]} */
    const panes = [
      ["Hot lines", views.some((view) => view.sources.some((lines) => lines.length)), hotLines],
      ["Figures", true, (choice) => this.figures(choice)],
      ["Calls", views.some((view) => view.hasStacks), (choice) => calls(choice, onFrame)],
      ["Instructions", !!document.getElementById("listing-0"), instructions],
    ];
    this.panes = panes
      .filter(([, offered]) => offered)
      .map(([title, , content], place) => {
        const tab = button("pane", () => this.open(place), title);
        tab.name = title;
        return { tab, content };
      });
    this.pane = this.panes[0];
    this.head = element("div", "head");
    this.body = element("div", "body scroll");
    const tabs = this.panes.length > 1 ? this.panes.map(({ tab }) => tab) : [];
    this.root = element(
      "section",
      "card detail",
      this.head,
      element("div", "panes", ...tabs),
      this.body,
    );
  }

  /** None where there is no value. @param {Figures} figures @param {number} index */
  quantityLines(figures, index) {
    const quantity = this.view.quantities[index];
    const value = valueAt(figures, index);
    if (!value) return [];
    const { low, high, change, significant } = value;
    const title = element(
      "span",
      index === figures.bound ? "title strong" : "title",
      quantity.markedTitle,
      " ",
      element("small", "", quantity.unitNote ?? ""),
    );
    title.style.paddingLeft = `${Math.max(quantity.level - 1, 0)}em`;
    const summary = element(
      "summary",
      "",
      title,
      quantity.level > 0 ? barWithWhisker(value, quantity) : element("span", ""),
      element("span", "number", valueElement(value)),
      this.view.compared
        ? element("span", "number", changeElement(change, significant))
        : element("span", "number faint", low && `${low}–${high}`),
    );
    const line = element("details", "", summary, explanation(quantity));
    line.open = this.explained.has(quantity.id);
    line.addEventListener("toggle", () =>
      line.open ? this.explained.add(quantity.id) : this.explained.delete(quantity.id),
    );
    return [line];
  }

  /** @param {Figures} figures */
  verdict({ verdict, marks, bound, wait }) {
    const node = wait
      ? { meaning: "", ...this.view.activities[wait] }
      : this.view.quantities[bound];
    const doubts = Object.values(page.marks).filter(({ symbol }) => marks.includes(symbol));
    const advice = node
      ? [node.meaning, node.advice]
      : doubts.map(({ symbol, meaning }) => `${symbol} ${meaning}.`);
    if (!verdict) return element("p", "facts", advice.join(" "));
    return element(
      "div",
      "verdict",
      element("strong", "", node ? swatch(node.colour) : "Bottleneck: ", verdict),
      element("p", "", advice.filter(Boolean).join(" ")),
    );
  }

  /** A leaf is shown as its function's row. A caller's row would leave out its callees, which are
   * what the frame's width and colour show. @param {Choice} choice */
  showsFrame({ frames, row, frame }) {
    return frame > 0 && (!row || (frames.ends[frame] > frame + 1 && !!frames.figures(frame)));
  }

  /** @param {Choice} choice @returns {Figures | undefined} */
  figuresOf(choice) {
    const { frames, row, frame } = choice;
    if (this.showsFrame(choice)) return frames.figures(frame);
    return this.view.countsOnly && row !== this.view.total ? undefined : row;
  }

  /** @param {Choice} choice */
  figures(choice) {
    const { view } = this;
    const figures = this.figuresOf(choice);
    const row = this.showsFrame(choice) ? undefined : choice.row;
    const lines = figures
      ? shownQuantities(view).flatMap((index) => this.quantityLines(figures, index))
      : [];
    const hint = lines.length
      ? `${view.compared ? "Changes are against the first run" : "Ranges are 95% intervals"}. Choose a line for its meaning and formula.`
      : "";
    const lacking = !figures?.values.length && !view.countsOnly && view.quantities.length;
    return [
      element("div", figures?.marks ? "doubted" : "", ...lines),
      element("p", "legend", lacking && !row?.fate ? "It has too little time for figures." : hint),
      ...(row ? [levelsOf(row), mixOf(row), countsOf(row, view)] : []),
    ];
  }

  /** @param {Choice} choice */
  facts(choice) {
    const { frames, row, frame } = choice;
    const { weightName, range } = this.view;
    const of = `% of ${weightName}${range ? " in the range" : ""}`;
    if (!row || this.showsFrame(choice))
      return [
        "This call and its callees",
        formatShare(frames.weights[frame], frames.weights[0]) + of,
      ];
    const share = row.shareText && row.shareText + of;
    return [row.instruction, row.line, row.unit, row.place, share, row.balance];
  }

  /** @param {View} view @param {Choice} choice */
  show(view, choice) {
    this.view = view;
    this.choice = choice;
    const figures = this.figuresOf(choice);
    const name = choice.row?.name ?? choice.frames.name(choice.frame);
    const facts = [...this.facts(choice), figures?.samples && `${figures.samples} samples`];
    this.head.replaceChildren(
      element("h2", "name", ...breakable(name), figures?.marks ?? ""),
      element("p", "facts", facts.filter(Boolean).join(" · ")),
      element("p", "facts", FATES[choice.row?.fate ?? ""] ?? ""),
      figures ? this.verdict(figures) : "",
    );
    this.open(this.panes.indexOf(this.pane));
  }

  /** @param {number} place */
  open(place) {
    const { choice, body } = this;
    const pane = (this.pane = this.panes[place]);
    for (const { tab } of this.panes) tab.setAttribute("aria-pressed", String(tab === pane.tab));
    this.root.classList.toggle("broad", pane.content === instructions);
    keepingFocus(
      body,
      () => body.replaceChildren(...(choice ? pane.content(choice) : [])),
      () => pane.tab,
    );
    const hottest = body.querySelector(".hottest");
    if (hottest) {
      const offset = hottest.getBoundingClientRect().top - body.getBoundingClientRect().top;
      body.scrollTop += offset - Math.min(body.clientHeight / 3, 120);
    }
  }
}
