// Puts the table, the detail and the flame graph together, and keeps their selections in step.
"use strict";
/* global page, element, button, RowTable, Detail, Flame */

class Explorer {
  /** @param {View} view */
  constructor(view) {
    this.table = new RowTable(view, (row) => this.selectRow(row));
    this.detail = new Detail(view);
    this.flame = new Flame(view, (frame) => this.selectFrame(frame));
    const hasFrames = this.flame.frames.count > 0 && this.flame.frames.weight(0) > 0;
    this.root = element(
      "div",
      "explorer",
      element(
        "div",
        "overview",
        this.table.root,
        hasFrames ? this.flame.root : "",
        this.detail.sources,
        this.detail.code,
      ),
      this.detail.root,
    );
    this.selectRow(view.rows[0] ?? view.total);
  }

  /** @param {Row} row */
  selectRow(row) {
    this.table.select(row);
    this.detail.showRow(row);
    this.flame.select(row);
  }

  /** A leaf is shown as its function's row. A caller's row would leave out its callees, which are
   * what the frame's width and colour show. @param {number} frame */
  selectFrame(frame) {
    const { frames } = this.flame;
    const row = frames.row(frame);
    const figures = frames.figures(frame);
    if (row) {
      this.selectRow(row);
      this.table.reveal();
    } else {
      this.flame.select(null);
    }
    if (figures && frame > 0 && (!row || frames.children(frame).length > 0))
      this.detail.showFigures(
        frames.name(frame),
        `This call and its callees · ${this.flame.shareText(frames.weight(frame))}`,
        figures,
      );
  }

  /** @param {string} text */
  search(text) {
    const query = text.trim().toLowerCase();
    this.table.search(query);
    this.flame.search(query);
  }
}

function searchBox() {
  const box = element("input", "");
  box.type = "search";
  box.placeholder = "Search names (press /)";
  box.setAttribute("aria-label", "Search names");
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.select();
    box.focus();
  });
  return box;
}

function start() {
  const box = searchBox();
  const holder = element("div", "");
  /** Made when first shown. @type {Explorer[]} */
  const explorers = [];
  let current = Math.max(
    page.views.findIndex((view) => view.compared),
    0,
  );
  const tabs = page.views.map((view, index) => button("tab", () => show(index), view.label));

  /** @param {number} index */
  function show(index) {
    current = index;
    explorers[index] = explorers[index] ?? new Explorer(page.views[index]);
    holder.replaceChildren(explorers[index].root);
    tabs.forEach((tab, place) => tab.setAttribute("aria-pressed", String(place === index)));
    explorers[index].search(box.value);
  }

  box.addEventListener("input", () => explorers[current].search(box.value));
  document
    .getElementById("explorer")
    ?.replaceChildren(element("div", "tools", box, ...(tabs.length > 1 ? tabs : [])), holder);
  show(current);
}

start();
