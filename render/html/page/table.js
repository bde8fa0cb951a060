// The table of rows. It holds a page of them at a time, so its work does not grow with their number.
"use strict";
/* global page, Columns, element, button, enable, titled, swatch, holdHeight, keepingFocus */
/* global formatCount */
/* exported RowTable */

const ROWS_PER_PAGE = 50;

/** The orders that a heading goes through. A change is first sorted by its size. */
const ORDERS = {
  number: ["descending", "ascending"],
  text: ["ascending", "descending"],
  change: ["other", "descending", "ascending"],
};

class RowTable {
  /** @param {(row: Row) => void} onSelect */
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.view = page.views[0];
    /** The nodes' ids. @type {Set<string>} */
    this.opened = new Set();
    this.columns = new Columns(this.view, this.opened);
    this.sort = { id: "", ofChange: false, order: "" };
    /** The rows that the search and the range leave, in the view's order. @type {Row[]} */
    this.kept = [];
    /** The same, sorted. @type {Row[]} */
    this.listed = [];
    this.first = 0;
    /** @type {Row | undefined} */
    this.selected = undefined;
    /** @type {Map<Row, HTMLTableRowElement>} */
    this.lines = new Map();

    this.table = element("table", "rows");
    this.table.addEventListener("keydown", (event) => this.onKey(event));
    this.box = element("div", "scroll tall", this.table);
    this.box.addEventListener("scroll", () => this.pinVerdicts());
    new ResizeObserver(() => this.pinVerdicts()).observe(this.table);
    this.title = element("h2", "");
    this.count = element("small", "count");
    this.footer = element("p", "legend");
    this.earlier = titled(
      button("plain earlier", () => this.turn(-1), "‹"),
      "Earlier rows",
    );
    this.later = titled(
      button("plain later", () => this.turn(1), "›"),
      "Later rows",
    );
    const paged = page.views.some((view) => view.rows.length > ROWS_PER_PAGE);
    const pager = paged ? [this.earlier, this.later] : [];
    const tools = element("div", "tools", this.title, this.count, ...pager);
    this.root = element("section", "card", tools, this.box, this.footer);
  }

  /** One that keeps the focus when the table is drawn anew.
   * @param {string} name @param {() => void} change @param {string} classes @param {string} text */
  control(name, change, classes, text) {
    const made = button(classes, change, text);
    made.name = name;
    return made;
  }

  /** @param {number} node */
  opener(node) {
    const { id, title } = this.view.quantities[node];
    const open = this.opened.has(id);
    const toggle = () => {
      if (!this.opened.delete(id)) this.opened.add(id);
      this.columns = new Columns(this.view, this.opened);
      this.list();
      this.draw();
      this.revealColumns([node, ...this.columns.openNodes(node)]);
    };
    const made = this.control(`open ${id}`, toggle, "opener", open ? "−" : "+");
    made.setAttribute("aria-expanded", String(open));
    return titled(made, `${open ? "Hide" : "Show"} the parts of ${title}`);
  }

  /** Scrolls sideways, by whole columns, to as many as fit beside the names and the verdicts.
   * @param {number[]} nodes */
  revealColumns(nodes) {
    const { box } = this;
    const cells = [...this.table.rows[0].cells];
    const [first, last] = [nodes[0], nodes[nodes.length - 1]].map((node) =>
      this.columns.all.findIndex((column) => column.quantity === node),
    );
    const pinned = (/** @type {Element} */ cell) => cell.matches(".name, .words");
    const least = cells[last].offsetLeft + cells[last].offsetWidth - box.clientWidth;
    let left = 0;
    for (const cell of cells.slice(0, first))
      if (!pinned(cell) && left < Math.max(box.scrollLeft - 1, least))
        left += cell.getBoundingClientRect().width;
    box.scrollLeft = left;
  }

  /** The verdicts stay beside the names when the table scrolls. */
  pinVerdicts() {
    const width = this.table.rows[0]?.cells[0].getBoundingClientRect().width;
    this.table.style.setProperty("--names", `${width}px`);
  }

  /** @param {Column} column @param {boolean} ofChange @param {string} text */
  sorter({ id, title, classes }, ofChange, text) {
    const orders = ORDERS[ofChange ? "change" : classes.startsWith("number") ? "number" : "text"];
    const now = this.sort.id === id && this.sort.ofChange === ofChange ? this.sort.order : "";
    const sort = () => {
      this.sort = { id, ofChange, order: orders[(orders.indexOf(now) + 1) % orders.length] };
      this.list();
      this.showFrom(0);
    };
    const name = `${text === "Δ" ? "change" : "sort"} ${id}`;
    const made = this.control(name, sort, `sorter ${now}`, text.replaceAll("-", "\u2011"));
    return ofChange ? titled(made, `Sort by ${title}: largest changes, rises, falls`) : made;
  }

  /** @param {Column} column */
  heading(column) {
    const { id, title, classes, key, change, quantity = -1 } = column;
    const heading = element("th", classes, key || change ? this.sorter(column, !key, title) : "");
    if (this.sort.id === id && (change || !this.sort.ofChange))
      heading.setAttribute("aria-sort", this.sort.order);
    if (quantity < 0) return heading;
    const { colour, meaning, level } = this.view.quantities[quantity];
    const tools = [
      change && this.sorter(column, true, "Δ"),
      level > 0 && swatch(colour),
      this.columns.children[quantity + 1].length > 0 && this.opener(quantity),
    ].filter((tool) => tool instanceof HTMLElement);
    heading.title = meaning ?? "";
    heading.append(tools.length ? element("div", "key", ...tools) : "");
    return heading;
  }

  /** @param {Row} row */
  line(row) {
    const line = element(
      "tr",
      row.marks || !row.shareText ? "doubted" : "",
      ...this.columns.all.map((column) => element("td", column.classes, ...column.content(row))),
    );
    line.cells[0].title = row.name;
    line.tabIndex = -1;
    line.addEventListener("click", () => this.onSelect(row));
    this.lines.set(row, line);
    return line;
  }

  list() {
    const { id, ofChange, order } = this.sort;
    const column = this.columns.all.find((other) => other.id === id);
    const key = ofChange ? column?.change : column?.key;
    if (!key) {
      this.listed = this.view.range ? [...this.kept].sort((a, b) => b.share - a.share) : this.kept;
      return;
    }
    const sign = order === "ascending" ? 1 : -1;
    // Unsound figures go after the others, or any sort by a node would open with rows of one sample.
    const doubts = column?.quantity !== undefined;
    this.listed = this.kept
      .map((row) => {
        const value = order === "other" ? Math.abs(Number(key(row))) : key(row);
        return { row, value, rank: Number.isNaN(value) ? 2 : Number(doubts && row.marks !== "") };
      })
      .sort((a, b) => a.rank - b.rank || sign * (a.value < b.value ? -1 : +(a.value > b.value)))
      .map(({ row }) => row);
  }

  draw() {
    const { table, listed, first } = this;
    const shown = listed.slice(first, first + ROWS_PER_PAGE);
    const redraw = () => {
      const headings = this.columns.all.map((column) => this.heading(column));
      this.lines.clear();
      table.replaceChildren(
        element("thead", "", element("tr", "", ...headings)),
        element("tbody", "", ...shown.map((row) => this.line(row))),
        element("tfoot", "", this.line(this.view.total)),
      );
    };
    holdHeight(this.box, this.footer);
    keepingFocus(table, redraw, () => this.currentLine());
    this.markSelection();
    const span = shown.length < listed.length ? `${formatCount(first + 1)}–` : "";
    this.count.textContent = `${span}${formatCount(first + shown.length)} of ${formatCount(listed.length)}`;
    enable(this.earlier, first > 0);
    enable(this.later, first + ROWS_PER_PAGE < listed.length);
    this.drawFooter([...shown, this.view.total]);
  }

  /** @param {Row[]} shown */
  drawFooter(shown) {
    const { rowsLeftOut, compared, repeats, quantities, countsOnly, range } = this.view;
    const used =
      shown.map((row) => row.marks).join("") +
      (this.columns.nodes.length ? page.marks.flagged.symbol : "") +
      (!countsOnly && quantities.some(({ estimate }) => estimate)
        ? page.marks.estimate.symbol
        : "") +
      (compared ? page.marks.insignificant.symbol : "");
    const notes = [
      rowsLeftOut && `${formatCount(rowsLeftOut)} more rows are in the JSON`,
      ...Object.values(page.marks).map(
        ({ symbol, meaning }) => used.includes(symbol) && `${symbol} ${meaning}`,
      ),
      repeats > 1 && `the mean of ${formatCount(repeats)} repeats`,
      range && shown.some((row) => !row.samples) && "cooler rows have only their time",
    ];
    this.footer.textContent = notes.filter(Boolean).join(" · ");
  }

  /** @param {number} place Of a row in the list, whose page it draws. */
  showFrom(place) {
    this.first = Math.max(place - (place % ROWS_PER_PAGE), 0);
    this.draw();
    this.box.scrollTop = 0;
  }

  /** @param {number} direction */
  turn(direction) {
    this.showFrom(this.first + direction * ROWS_PER_PAGE);
  }

  /** The one that Tab reaches. */
  currentLine() {
    return (this.selected && this.lines.get(this.selected)) ?? [...this.lines.values()][0];
  }

  markSelection() {
    const current = this.currentLine();
    for (const [row, line] of this.lines) {
      line.classList.toggle("selected", row === this.selected);
      line.tabIndex = line === current ? 0 : -1;
    }
  }

  /** @param {View} view @param {Row[]} rows Those to list. @param {Row | undefined} selected
   * @param {string} when The range of time, if any. */
  show(view, rows, selected, when) {
    const unit = view.quantities.find((quantity) => quantity.level > 0)?.unit;
    const note = [when, view.children && "with their callees", !view.countsOnly && unit];
    this.title.replaceChildren(
      `Hottest ${view.rowPlural} `,
      element("small", "", note.filter(Boolean).join("; ")),
    );
    this.view = view;
    this.columns = new Columns(view, this.opened);
    this.kept = rows;
    this.selected = selected;
    this.list();
    this.showFrom(selected ? this.listed.indexOf(selected) : 0);
  }

  /** Scrolls the table to it, and leaves the page where it is. @param {Row | undefined} row */
  select(row) {
    const { box } = this;
    this.selected = row;
    const place = row && !this.lines.has(row) ? this.listed.indexOf(row) : -1;
    if (place >= 0) this.showFrom(place);
    else this.markSelection();
    const line = row && row.index >= 0 && this.lines.get(row);
    if (!line) return;
    const [head, foot] = [this.table.tHead, this.table.tFoot].map(
      (part) => part?.offsetHeight ?? 0,
    );
    const least = line.offsetTop + line.offsetHeight + foot - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), line.offsetTop - head);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const from = [...this.lines].find(([, line]) => line === event.target)?.[0];
    if (!from) return;
    const rows = [...this.listed, this.view.total];
    const at = rows.indexOf(from);
    const to = {
      Enter: at,
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + ROWS_PER_PAGE,
      PageUp: at - ROWS_PER_PAGE,
      Home: 0,
      End: rows.length - 2,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const row = rows[Math.max(Math.min(to, rows.length - 1), 0)];
    this.onSelect(row);
    this.lines.get(row)?.focus();
  }
}
