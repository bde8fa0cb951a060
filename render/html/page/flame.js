// The flame graph, root at the top. Only frames that cover part of a pixel are visited. The canvas
// keeps its size, and holds the levels that are scrolled into view, so zooming moves nothing else.
"use strict";
/* global page, element, button, enable, titled, keyEntries, shownColour, darkPage, holdHeight */
/* global valueAt, numberIn, formatShare, shownQuantities */
/* exported Flame */

const FRAME_HEIGHT = 19;
const CALLERS_SHOWN = 6; // above the trunk's end, at first
const NARROWEST = 0.4;
const NARROWEST_MATCH = 3;
const NARROWEST_CURSOR = 8;
const FULL_CHANGE = 20; // points
// With no top-down events colour means nothing, and only tells neighbours apart.
const TINTS = ["#c3cfde", "#d5dde8", "#b4c3d6", "#dfe3e8", "#c9cfd8"].map((colour) => ({
  colour,
  dark: false,
}));
const MATCH = { colour: "#b5179e", dark: true };

/** @typedef {{frame: number, x: number, y: number, width: number}} Box */

/** Blue where a node shrank and orange where it grew. @param {number} change In points. */
function changePaint(change) {
  const lightness = Math.round(88 - 38 * Math.min(Math.abs(change) / FULL_CHANGE, 1));
  return { colour: `hsl(${change > 0 ? 24 : 205} 85% ${lightness}%)`, dark: false };
}

/** White within black, one of which shows on any colour. A thick one reaches out of the frame, to
 * spare its name. @param {CanvasRenderingContext2D} pen @param {Box} box @param {boolean} thick */
function outline(pen, { x, y, width }, thick) {
  const [left, size] = [Math.round(x), Math.round(width) - 1];
  pen.lineWidth = thick ? 2 : 1;
  (thick ? [-1, 1] : [0.5, 1.5]).forEach((inset, ring) => {
    pen.strokeStyle = ring ? "#fff" : "#000";
    pen.strokeRect(left + inset, y + inset, size - 2 * inset, FRAME_HEIGHT - 1 - 2 * inset);
  });
}

class Flame {
  /** @param {Frames} frames @param {(frame: number) => void} onSelect */
  constructor(frames, onSelect) {
    this.frames = frames;
    this.onSelect = onSelect;
    this.zoomed = 0;
    /** The chosen frame, or -1. */
    this.cursor = -1;
    /** The function whose frames are outlined, or -1. */
    this.outlined = -1;
    /** @type {Matches | undefined} */
    this.matches = undefined;
    /** @type {number[]} */
    this.nodes = [];
    /** The id of the node whose change should give the colours, or "" for bottlenecks. */
    this.wanted = page.node ?? "backend_bound";
    /** Its index where it does, else -1. */
    this.changed = -1;
    /** To draw. @type {number | undefined} */
    this.request = undefined;

    this.canvas = element("canvas", "");
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute("aria-label", "Flame graph");
    this.levels = element("div", "", this.canvas);
    this.box = element("div", "scroll", this.levels);
    this.note = element("small", "");
    this.status = element("p", "status");
    this.status.setAttribute("aria-live", "polite");
    this.key = element("p", "legend keys");
    this.chooser = titled(element("select", ""), "Colour");
    this.reset = button("plain reset", () => this.zoomOut(), "Zoom out");
    const title = element("h2", "", "Flame graph ", this.note);
    const tools = element("div", "tools", title, this.chooser, this.reset);
    this.root = element("section", "card flame", tools, this.box, this.key, this.status);
    this.listen();
  }

  listen() {
    const { canvas, box, chooser } = this;
    canvas.addEventListener("mousemove", (event) => this.describe(this.frameAt(event)));
    canvas.addEventListener("mouseleave", () => this.describe(-1));
    canvas.addEventListener("click", (event) => this.zoom(this.frameAt(event)));
    canvas.addEventListener("keydown", (event) => this.onKey(event));
    box.addEventListener("scroll", () => this.redraw());
    darkPage.addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(box);
    chooser.addEventListener("change", () => {
      this.wanted = chooser.value;
      this.chooseColours();
      this.redraw();
    });
  }

  chooseColours() {
    const { compared, quantities } = this.frames.view;
    const node = this.nodes.find((index) => quantities[index].id === this.wanted) ?? this.nodes[0];
    this.changed = compared && this.wanted ? (node ?? -1) : -1;
    this.chooser.value = quantities[this.changed]?.id ?? "";
  }

  /** Stays zoomed where the new frames allow it.
   * @param {Frames} frames @param {Matches | undefined} matches @param {string} when The range, if any. */
  show(frames, matches, when) {
    const { view } = frames;
    const zoomed = frames.twinOf(this.frames, this.zoomed);
    this.zoomed = frames.weights[zoomed] > 0 ? zoomed : 0;
    this.frames = frames;
    this.matches = matches;
    this.nodes = shownQuantities(view).filter((index) => view.quantities[index].level > 0);
    const changes = this.nodes.map((node) => view.quantities[node]);
    this.chooser.replaceChildren(
      ...changes.map(({ id, title }) => new Option(`Change in ${title}`, id)),
      new Option("Bottleneck", ""),
    );
    this.chooser.hidden = !view.compared || changes.length === 0;
    this.chooseColours();
    const order = view.hasStacks ? "callers above callees" : "binaries above functions";
    const note = [
      when,
      `width is ${view.weightName}`,
      frames.partial ? "narrow frames are left out" : order,
    ];
    this.note.textContent = note.filter(Boolean).join("; ");
    const height = Math.max(frames.levels * FRAME_HEIGHT, parseFloat(this.box.style.height) || 0);
    this.box.style.height = `${height}px`;
    this.describe(-1);
    this.redraw();
  }

  /** A narrow leaf has no figures of its own, and borrows its function's. @param {number} frame */
  figures(frame) {
    const { frames } = this;
    const leaf = frames.ends[frame] === frame + 1;
    return frames.figures(frame) ?? (leaf && !frames.view.children ? frames.row(frame) : undefined);
  }

  /** @param {number} frame @returns {Paint} */
  paint(frame) {
    const { neutral, quantities, activities, mostlyWaiting } = this.frames.view;
    const figures = this.figures(frame);
    if (figures?.wait && this.changed < 0)
      return figures.works ? mostlyWaiting : activities[figures.wait];
    if (this.nodes.length === 0) return TINTS[(this.frames.functions[frame] + 1) % TINTS.length];
    if (!figures || figures.undecided) return neutral;
    if (this.changed < 0) return quantities[figures.dominant] ?? neutral;
    const value = valueAt(figures, this.changed);
    return value?.significant ? changePaint(numberIn(value.change)) : neutral;
  }

  /** The frames in view. A frame that is too narrow to draw has a mark if it holds a match.
   * @param {number} width @param {number} top @param {number} height */
  layOut(width, top, height) {
    const { frames, zoomed, matches } = this;
    const scale = width / frames.weights[zoomed];
    /** @type {Box[]} */
    const boxes = [];
    /** By level and pixel. @type {Map<number, Box>} */
    const marks = new Map();
    const inView = (/** @type {number} */ y) => y > -FRAME_HEIGHT && y < height;
    for (let frame = frames.parents[zoomed]; frame >= 0; frame = frames.parents[frame]) {
      const y = frames.depth(frame) * FRAME_HEIGHT - top;
      if (inView(y)) boxes.push({ frame, x: 0, y, width });
    }
    let depth = 0;
    for (let frame = zoomed; frame < frames.ends[zoomed];) {
      const size = frames.weights[frame] * scale;
      const drawn = size >= NARROWEST;
      const marked = drawn ? size < NARROWEST_MATCH && matches?.has(frame) : matches?.holds(frame);
      if (drawn || marked) {
        const level = frames.depth(frame);
        const x = (frames.starts[frame] - frames.starts[zoomed]) * scale;
        const y = level * FRAME_HEIGHT - top;
        depth = Math.max(depth, level);
        if (drawn && inView(y)) boxes.push({ frame, x, y, width: size });
        if (marked && inView(y))
          marks.set(level * width + Math.floor(x), { frame, x, y, width: size });
      }
      frame = drawn ? frame + 1 : frames.ends[frame];
    }
    return { boxes, marks: [...marks.values()], depth };
  }

  /** @param {CanvasRenderingContext2D} pen @param {Box} box @param {Paint} paint
   * @param {{letter: number, ink: string}} font A character's width, and the page's colour of text. */
  drawBox(pen, { frame, x, y, width }, paint, { letter, ink }) {
    const washed = paint !== MATCH && !!this.matches;
    pen.globalAlpha = washed ? 0.3 : 1;
    pen.fillStyle = shownColour(paint.colour);
    pen.fillRect(x, y, width > 2 ? width - 1 : width, FRAME_HEIGHT - 1);
    pen.globalAlpha = 1;
    if (width < 3 * letter + 7) return;
    const marks = this.figures(frame)?.marks ?? "";
    const text = this.frames.label(frame, Math.floor((width - 7) / letter) - marks.length);
    pen.fillStyle = washed ? ink : paint.dark && !darkPage.matches ? "#fff" : "#111";
    pen.fillText(text + marks, x + 5, y + 13, width - 7);
  }

  /** Once, however many changes ask for it. */
  redraw() {
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      this.draw();
    });
  }

  draw() {
    const { canvas, frames, matches } = this;
    const { clientWidth: width, clientHeight: height, scrollTop } = this.box;
    const pen = canvas.getContext("2d");
    if (!pen || !width) return;
    const { boxes, marks, depth } = this.layOut(width, scrollTop, height);
    this.levels.style.height = `${Math.max((depth + 1) * FRAME_HEIGHT, scrollTop + height)}px`;
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    pen.font = `12px ${style.fontFamily}`;
    const font = { letter: pen.measureText("m").width, ink: style.color };
    const paints = boxes.map(({ frame }) => (matches?.has(frame) ? MATCH : this.paint(frame)));
    boxes.forEach((box, place) => this.drawBox(pen, box, paints[place], font));

    pen.fillStyle = shownColour(MATCH.colour);
    for (const { x, y } of marks)
      pen.fillRect(Math.min(x, width - NARROWEST_MATCH), y, NARROWEST_MATCH, FRAME_HEIGHT - 1);
    for (const box of boxes)
      if (box.frame > 0 && box.width > 4 && frames.functions[box.frame] === this.outlined)
        outline(pen, box, false);
    const cursor = boxes.find((box) => box.frame === this.cursor);
    if (cursor) outline(pen, { ...cursor, width: Math.max(cursor.width, NARROWEST_CURSOR) }, true);
    enable(this.reset, this.zoomed > 0);
    this.drawKey(new Set(paints));
  }

  /** @param {Set<Paint>} used */
  drawKey(used) {
    const { quantities, activities, mostlyWaiting, neutral } = this.frames.view;
    const changes = [-FULL_CHANGE, -5, 5, FULL_CHANGE].map((change) => ({
      ...changePaint(change),
      title: `${change > 0 ? "+" : "−"}${Math.abs(change)} points`,
    }));
    const nodes = quantities
      .filter((quantity) => used.has(quantity))
      .map(({ colour, markedTitle }) => ({ colour, title: markedTitle }));
    const unclear = this.changed >= 0 ? "no clear change" : "no verdict, or too narrow for one";
    holdHeight(this.key);
    this.key.replaceChildren(
      ...keyEntries([
        ...(this.matches ? [{ ...MATCH, title: "match" }] : []),
        ...(this.changed >= 0 ? changes : nodes),
        ...[mostlyWaiting, ...activities].filter((activity) => used.has(activity)),
        ...(this.nodes.length ? [{ ...neutral, title: unclear }] : []),
      ]),
    );
  }

  /** A mark leads to the match that it stands for. @param {MouseEvent} event */
  frameAt({ offsetX: x, offsetY: y }) {
    const { frames, zoomed, matches } = this;
    const { clientWidth: width, scrollTop } = this.box;
    const level = Math.floor((y + scrollTop) / FRAME_HEIGHT);
    const mark =
      matches &&
      this.layOut(width, level * FRAME_HEIGHT, 1).marks.find(
        (box) => Math.abs(box.x + NARROWEST_MATCH / 2 - x) <= NARROWEST_MATCH,
      );
    if (mark) return matches.found[matches.before[mark.frame]];
    return frames.find(level, frames.starts[zoomed] + (x / width) * frames.weights[zoomed]);
  }

  /** @param {Figures} figures */
  figuresText(figures) {
    const index = this.changed >= 0 ? this.changed : figures.dominant;
    const value = valueAt(figures, index);
    if (!value) return figures.wait ? ` · ${figures.verdict}` : "";
    const { markedTitle, unit } = this.frames.view.quantities[index];
    const doubt = value.significant ? "" : ` ${page.marks.insignificant.symbol}`;
    const moved = value.change && ` (${value.change}${doubt})`;
    return ` · ${markedTitle} ${value.text}${unit}${moved}${figures.marks} · bottleneck: ${figures.verdict}`;
  }

  /** @param {number} frame Or -1 for none. */
  describe(frame) {
    const { frames } = this;
    if (frame < 0) {
      const hint = "Click to zoom. Keys: arrows move, Enter zooms, Escape zooms out.";
      this.status.replaceChildren(element("span", "faint", hint));
      this.canvas.title = "";
      return;
    }
    const figures = this.figures(frame);
    const text = figures ? this.figuresText(figures) : "";
    const borrowed = text && this.nodes.length && !frames.figures(frame);
    const share = formatShare(frames.weights[frame], frames.weights[0]);
    const facts = `${share}% of ${frames.view.weightName}${text}${borrowed ? " (the function's, in all its calls)" : ""}`;
    this.status.replaceChildren(element("code", "", frames.title(frame)), ` ${facts}`);
    this.canvas.title = `${frames.name(frame)}\n${facts}`;
  }

  /** @param {number} frame Or -1 for none. */
  zoom(frame) {
    if (frame < 0) return;
    this.zoomed = frame;
    this.onSelect(frame);
  }

  zoomOut() {
    this.zoomed = 0;
    this.scrollTo((this.frames.depth(this.frames.trunkEnd()) - CALLERS_SHOWN) * FRAME_HEIGHT);
  }

  /** @param {number} top */
  scrollTo(top) {
    const { box, frames } = this;
    this.levels.style.height = `${Math.max(frames.levels * FRAME_HEIGHT, box.clientHeight)}px`;
    box.scrollTop = top;
    this.redraw();
  }

  /** Zooms and scrolls no more than it takes to see the frame. @param {number} frame */
  reveal(frame) {
    const { frames, box } = this;
    const { weights, parents, ends } = frames;
    while (frame < this.zoomed || frame >= ends[this.zoomed]) this.zoomed = parents[this.zoomed];
    const shows = (/** @type {number} */ zoomed) =>
      (box.clientWidth * weights[frame]) / weights[zoomed] >= NARROWEST_CURSOR;
    if (!shows(this.zoomed))
      for (this.zoomed = frame; this.zoomed > 0 && shows(parents[this.zoomed]);)
        this.zoomed = parents[this.zoomed];
    const top = frames.depth(frame) * FRAME_HEIGHT;
    this.scrollTo(
      Math.min(Math.max(box.scrollTop, top + 2 * FRAME_HEIGHT - box.clientHeight), top),
    );
  }

  /** Where an arrow key leads from the cursor. @param {string} key @returns {number | undefined} */
  neighbour(key) {
    const { frames } = this;
    const cursor = this.cursor < 0 ? this.zoomed : this.cursor;
    if (key === "ArrowUp") return Math.max(frames.parents[cursor], 0);
    if (key === "ArrowDown")
      return frames.children(cursor).sort((a, b) => frames.weights[b] - frames.weights[a])[0];
    const siblings = cursor > 0 ? frames.children(frames.parents[cursor]) : [];
    return siblings[siblings.indexOf(cursor) + (key === "ArrowLeft" ? -1 : 1)];
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.key === "Enter") this.zoom(this.cursor);
    if (event.key === "Escape") this.zoomOut();
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const frame = this.neighbour(event.key);
    if (frame === undefined) return;
    this.reveal(frame);
    this.onSelect(frame);
  }

  /** @param {Choice} choice */
  select(choice) {
    this.cursor = choice.frame;
    this.outlined = choice.function;
    this.describe(choice.frame);
    this.redraw();
  }
}
