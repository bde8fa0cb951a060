// Puts the parts together. What is chosen, searched for and sorted by outlasts a change of run or
// of range.
"use strict";
/* global page, element, button, enable, titled, viewIn, rangeText */
/* global Frames, Matches, Timeline, RowTable, Detail, Flame */

const LEAST_PANEL_HEIGHT = 240;

class Explorer {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.run = page.views.find((view) => view.compared) ?? page.views[0];
    /** Each made when first shown. @type {Map<View, Frames>} */
    this.trees = new Map();
    /** Each run's own. @type {Map<View, Steps | undefined>} */
    this.ranges = new Map();
    this.frames = this.treeOf(this.run);
    /** As it was made, so that it comes back after a run that lacks it. @type {Choice} */
    this.choice = { frames: this.frames, row: undefined, frame: -1, function: -1 };
    /** @type {Matches | undefined} */
    this.matches = undefined;

    this.timeline = new Timeline((run, range) => this.show(run, range));
    this.table = new RowTable((row) => this.choose(row));
    this.flame = new Flame(this.frames, (frame) => this.choose(frame));
    this.detail = new Detail((frame) => this.goTo(frame));

    this.box = titled(element("input", ""), "Search names and binaries");
    this.box.type = "search";
    this.box.placeholder = "Search (press /)";
    this.steppers = [
      titled(
        button("plain previous", () => this.step(-1), "↑"),
        "Previous match (Shift+Enter)",
      ),
      titled(
        button("plain next", () => this.step(1), "↓"),
        "Next match (Enter)",
      ),
    ];
    this.found = element("span", "found");
    this.found.setAttribute("aria-live", "polite");
    this.clear = button("plain clear", () => this.show(this.run, undefined));
    this.tabs = page.views.map((run) =>
      button("tab", () => this.show(run, this.ranges.get(run)), run.label),
    );
    this.tools = element("div", "tools", this.box, ...this.steppers, this.found);
    this.side = element("div", "side", this.detail.root);
    this.place(root);
    this.listen();
    this.show(this.run, undefined);
    this.choose(this.run.rows[0] ?? this.run.total);
    this.flame.zoomOut();
  }

  /** @param {HTMLElement} root */
  place(root) {
    const { views } = page;
    if (views.some((view) => typeof view.ranges === "object")) this.tools.append(this.clear);
    if (views.length > 1) this.tools.append(element("div", "tabs scroll", ...this.tabs));
    const overview = element(
      "div",
      "overview",
      views.some((view) => view.timeline) ? this.timeline.root : "",
      this.table.root,
      views.some((view) => view.functions.length) ? this.flame.root : "",
    );
    root.replaceChildren(this.tools, element("div", "explorer", overview, this.side));
  }

  listen() {
    const { box } = this;
    box.addEventListener("input", () => this.refresh());
    document.addEventListener("keydown", (event) => {
      const typing = event.target === box;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "/" && !typing) {
        event.preventDefault();
        box.focus();
        box.select();
      } else if (typing ? event.key === "Enter" : event.key.toLowerCase() === "n") {
        this.step(event.shiftKey ? -1 : 1);
      }
    });
    const fit = () => this.fitPanel();
    for (const kind of ["scroll", "resize"]) addEventListener(kind, fit);
    new ResizeObserver(fit).observe(this.side);
  }

  /** The panel ends where the window or its column does, so that its top stays in view. */
  fitPanel() {
    const { top, bottom } = this.side.getBoundingClientRect();
    const below = this.tools.offsetHeight;
    const room = Math.min(bottom, innerHeight - 8) - Math.max(top, below);
    this.detail.root.style.top = `${below}px`;
    this.detail.root.style.maxHeight = `${top < innerHeight ? Math.max(room, LEAST_PANEL_HEIGHT) : bottom - top}px`;
  }

  /** @param {View} run */
  treeOf(run) {
    const frames = this.trees.get(run) ?? new Frames(run);
    this.trees.set(run, frames);
    return frames;
  }

  /** @param {View} run @param {Steps | undefined} range */
  show(run, range) {
    this.run = run;
    this.ranges.set(run, range);
    this.frames = this.treeOf(run);
    this.frames.weigh(viewIn(run, range));
    this.tabs.forEach((tab, place) =>
      tab.setAttribute("aria-pressed", String(page.views[place] === run)),
    );
    this.clear.textContent = range ? `${rangeText(run, range)} ✕` : "Whole run";
    enable(this.clear, !!range);
    this.timeline.show(run, range);
    this.refresh();
  }

  refresh() {
    const { frames } = this;
    const { view } = frames;
    const query = this.box.value.trim().toLowerCase();
    const matches = (this.matches = query ? new Matches(frames, query) : undefined);
    const when = view.range ? rangeText(view, view.range) : "";
    const choice = this.currentChoice();
    const changes = view.range && this.run.compared ? "; ranges are not compared" : "";
    const rows = matches?.rows ?? view.rows.filter((row) => !row.idle);
    this.found.textContent = matches?.summary() ?? "";
    for (const stepper of this.steppers) enable(stepper, !!matches?.count);
    this.table.show(view, rows, choice.row, when + changes);
    this.flame.show(frames, matches, when);
    this.showChoice(choice);
  }

  /** @param {Row | undefined} row @param {number} frame @returns {Choice} */
  choiceOf(row, frame) {
    const { frames } = this;
    const ofRow = () =>
      row && row.index >= 0 ? frames.view.functions.findIndex((one) => one.row === row.index) : -1;
    return { frames, row, frame, function: frame > 0 ? frames.functions[frame] : ofRow() };
  }

  /** What was chosen, as the current run and range have it. */
  currentChoice() {
    const { frames, choice } = this;
    const { view } = frames;
    const { row } = choice;
    const twin = frames.twinOf(choice.frames, choice.frame);
    if (frames.weights[twin] > 0) return this.choiceOf(frames.row(twin), twin);
    const same =
      choice.frames.view.group === view.group
        ? view.rows[row?.index ?? -1]
        : view.rows.find(({ name, place }) => name === row?.name && place === row.place);
    return this.choiceOf(same ?? view.total, -1);
  }

  /** @param {Choice} choice */
  showChoice(choice) {
    this.detail.show(this.frames.view, choice);
    this.table.select(choice.row);
    this.flame.select(choice);
  }

  /** @param {Row | number} target A row or a frame. */
  choose(target) {
    this.choice =
      typeof target === "number"
        ? this.choiceOf(this.frames.row(target), target)
        : this.choiceOf(target, -1);
    this.showChoice(this.choice);
  }

  /** @param {number} frame */
  goTo(frame) {
    this.flame.reveal(frame);
    this.choose(frame);
  }

  /** To the next match, or the one before. @param {number} direction */
  step(direction) {
    const { matches } = this;
    if (!matches?.count) return;
    const target = matches.step(direction);
    const inGraph = typeof target === "number";
    this.found.textContent = matches.summary();
    if (inGraph) this.goTo(target);
    else this.choose(target);
    (inGraph ? this.flame : this.table).box.scrollIntoView({ block: "nearest" });
  }
}

new Explorer(document.getElementById("explorer") ?? document.body);
