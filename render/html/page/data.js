// The data that render/html/view.c writes. Its figures, short names and colours are ready to show.
"use strict";
/* exported page, NO_FIGURES, valueAt, numberIn, formatCount, formatShare */
/* exported childrenOf, shownQuantities */

/** @typedef {{colour: string, dark: boolean}} Paint */

/**
 * One quantity of one row. A text is empty where there is nothing to give.
 * @typedef {object} Value
 * @property {number} number To sort and draw by.
 * @property {string} text
 * @property {string} low
 * @property {string} high
 * @property {boolean} flagged
 * @property {string} change Against the first run.
 * @property {boolean} significant
 */

/**
 * @typedef {object} Figures
 * @property {string} [samples]
 * @property {string} marks Empty if the figures are sound.
 * @property {string} verdict
 * @property {boolean} [undecided] The figures are too doubtful for a verdict.
 * @property {number} [wait] Index of the activity, if it is mostly waiting.
 * @property {boolean} [works] Whether it then does some useful work too.
 * @property {number} bound Index of a quantity, or -1.
 * @property {number} dominant The quantity that gives its colour, or -1.
 * @property {string[]} values One for each quantity, for valueAt().
 * @property {string[]} [counts] One for each event.
 */

/**
 * `index` is its place in the view, or -1 for the total. `fate` is "gone", "new" or "absent" where
 * this run or the first lacks it. A row that is `idle` did not run in the range of time.
 * @typedef {Figures & {
 *   index: number, name: string, title?: string, place: ?string, unit?: string, share: number,
 *   shareText: string, fate?: string, idle?: boolean, timeChange?: number, timeChangeText?: string,
 *   timeChangeSignificant?: boolean, listing?: number, depth?: number, instruction?: string,
 *   line?: string, mix?: Record<string, string>, packed?: string, vectors?: string,
 *   balance?: string, memory?: Level[] }} Row
 */

/**
 * Title, percent of the row's latency, samples, mean, p95, percent of TLB misses, and colour. The
 * last level is all together, and has no colour.
 * @typedef {[string, string, string, string, string, string, string?]} Level
 */

/**
 * @typedef {Paint & {
 *   id: string, title: string, markedTitle: string, heading: string, unit: string,
 *   unitNote?: string, level: number, parent: number, shown: boolean, stacks: boolean,
 *   estimate: boolean, meaning: ?string, advice: ?string, formula: ?string, threshold: ?string,
 *   source: ?string }} Quantity
 */

/**
 * @typedef {{
 *   file: string, number: number, text: ?string, share?: number, shareText?: string,
 *   remark?: string, figures?: Figures }} Line
 */

/**
 * Its height, that as text, its marks and its metrics; then two numbers for each part: its value,
 * and its percent of the height. Empty if nothing ran.
 * @typedef {[number, string, string, string, ...(number | null)[]] | []} Slice
 */

/**
 * @typedef {object} Chart
 * @property {number} seconds
 * @property {number} sliceSeconds
 * @property {string} scale What the height is.
 * @property {number} threads
 * @property {(Paint & {title: string})[]} parts
 * @property {{name?: string, slices: Slice[]}[]} lanes The program's, then the busiest threads'.
 */

/**
 * Arrays of numbers hold the weight in each step of time, without the zeros at the end.
 * @typedef {object} Ranges
 * @property {number} stepSeconds
 * @property {number[]} all
 * @property {number[]} total Of the row of that name, which may leave out waiting.
 * @property {number[][]} rows
 * @property {Record<number, number[]>} frames One that passes through has its callee's.
 * @property {boolean} lacksFrames The narrowest were too many to give.
 * @property {Record<string, RangeFigures>} figures By "first-end".
 */

/** @typedef {{total: Figures, rows: Record<number, Figures>, frames: Record<number, Figures>}} RangeFigures */

/** Of steps, from `first` up to but not including `end`. @typedef {{first: number, end: number}} Steps */

/**
 * One core type of one run.
 * @typedef {object} View
 * @property {string} label
 * @property {boolean} compared Whether values have changes against a first run.
 * @property {number} repeats Counts and rates are the mean of so many recordings.
 * @property {number} group Runs on one core type share it, and then have the same rows.
 * @property {boolean} hasStacks
 * @property {string} rowHeading
 * @property {string} rowPlural
 * @property {string} shareHeading
 * @property {string} weightName
 * @property {boolean} children Whether rows include their callees.
 * @property {boolean} countsOnly Whether rows are single instructions or data, which have no ratios.
 * @property {Paint} neutral For what has no verdict.
 * @property {Paint & {title: string}} mostlyWaiting For a frame that waits, and also works.
 * @property {(Paint & {title: string, advice: ?string})[]} activities
 * @property {Quantity[]} quantities Nodes, each before its descendants; then metrics, at level 0.
 * @property {string[]} events
 * @property {Row} total
 * @property {Row[]} rows
 * @property {number} rowsLeftOut
 * @property {number[]} frames Function, depth, weight and index into frameFigures (or -1) for each
 *   frame, which is followed by its descendants.
 * @property {Figures[]} frameFigures
 * @property {{name?: string, place?: string, title?: string, labels?: string[], row: number}[]}
 *   functions The name and the binary are left out where they are the row's. A title stands for a
 *   long name, and labels are ever shorter.
 * @property {Chart} [timeline]
 * @property {Ranges | string} [ranges] Or why none can be chosen.
 * @property {Steps} [range] The one that its figures are of; see ranges.js.
 * @property {Line[][]} sources For the first rows.
 */

/**
 * @type {{node: ?string, marks: Record<string, {symbol: string, meaning: string}>, views: View[]}}
 */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Figures} */
const NO_FIGURES = { marks: "", verdict: "", bound: -1, dominant: -1, values: [] };

for (const view of page.views)
  [view.total, ...view.rows].forEach((row, place) => {
    row.index = place - 1;
    if (!row.values) Object.assign(row, NO_FIGURES, { share: 0, shareText: "" });
  });

const countFormat = new Intl.NumberFormat("en-GB");

/** For what only the page can count, such as the rows that match. @param {number} count */
function formatCount(count) {
  return countFormat.format(count);
}

/** For time that the page adds up: of matches, of calls, or in a range.
 * @param {number} weight @param {number} whole */
function formatShare(weight, whole) {
  const share = whole ? (100 * weight) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1" : share.toFixed(1);
}

/** @param {string} text A figure as it is shown, with no prefix such as k or G. */
function numberIn(text) {
  return Number(text.replaceAll(",", "").replace("−", "-"));
}

/**
 * Undefined where the counts cannot give it.
 * @param {Figures} figures @param {number} index @returns {Value | undefined}
 */
function valueAt({ values }, index) {
  if (!values[index]) return undefined;
  const [text, low = "", high = "", flagged, change = "", significant, exact = text] =
    values[index].split("|");
  const number = Number(exact);
  return { number, text, low, high, flagged: !!flagged, change, significant: !!significant };
}

/** The indices of the quantities that --level lets show. @param {View} view */
function shownQuantities(view) {
  return [...view.quantities.keys()].filter((index) => view.quantities[index].shown);
}

/** @param {View} view @param {number} parent An index, or -1 for the top nodes. */
function childrenOf(view, parent) {
  return shownQuantities(view).filter((index) => {
    const quantity = view.quantities[index];
    return quantity.level > 0 && quantity.parent === parent;
  });
}
