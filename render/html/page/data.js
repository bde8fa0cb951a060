// The data that render/html/view.c writes, and how its numbers read. Nothing here computes one.
"use strict";
/* exported page, formatValue, formatChange, formatCount, titleOf, childrenOf, shownQuantities */

/**
 * Value, low, high, flagged (0 or 1), and in a comparison the change and whether it is significant.
 * Empty where the counts cannot give it.
 * @typedef {number[]} Value
 */

/**
 * @typedef {object} Figures
 * @property {number} samples
 * @property {string} marks Empty if the figures are sound.
 * @property {string} verdict
 * @property {number} bound Index of a quantity, or -1.
 * @property {number} dominant The quantity that gives its colour, or -1.
 * @property {Value[]} values One for each quantity.
 */

/**
 * @typedef {Figures & {
 *   name: string, title: string, place: ?string, share: number, counts: number[],
 *   timeChange?: number, timeChangeSize?: string, timeChangeSignificant?: boolean }} Row
 */

/**
 * @typedef {{
 *   id: string, title: string, unit: string, level: number, parent: number, shown: boolean,
 *   stacks: boolean, estimate: boolean, colour: string, dark: boolean, meaning: ?string,
 *   advice: ?string, formula: ?string, threshold: ?string, source: ?string }} Quantity
 */

/** @typedef {{file: string, number: number, text: ?string, share?: number, figures?: Figures}} Line */

/**
 * One core type of one run.
 * @typedef {object} View
 * @property {string} label
 * @property {boolean} compared Whether values have changes against a first run.
 * @property {string} rowHeading
 * @property {string} rowPlural
 * @property {string} shareHeading
 * @property {string} weightName
 * @property {boolean} children Whether rows include their callees.
 * @property {Quantity[]} quantities Nodes, each before its descendants; then metrics, at level 0.
 * @property {string[]} events
 * @property {Row} total
 * @property {Row[]} rows
 * @property {number} rowsLeftOut
 * @property {number[]} frames Function, depth, weight and index into frameFigures (or -1) for each
 *   frame, which is followed by its descendants.
 * @property {Figures[]} frameFigures
 * @property {{name: string, title?: string, row: number}[]} functions
 * @property {Line[][]} sources For the first rows.
 */

/**
 * @type {{node: ?string, marks: Record<string, {symbol: string, meaning: string}>, views: View[]}}
 */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

const countFormat = new Intl.NumberFormat("en-GB");

/** @param {number} count */
function formatCount(count) {
  return countFormat.format(count);
}

/** @param {number} value @param {Quantity} quantity */
function formatValue(value, quantity) {
  if (quantity.unit) return value.toFixed(1);
  return Math.abs(value) < 100
    ? value.toFixed(Math.abs(value) < 10 ? 2 : 1)
    : formatCount(Math.round(value));
}

/** @param {number} change @param {string} size Its absolute value, as text. */
function formatChange(change, size) {
  return (parseFloat(size) === 0 ? "" : change > 0 ? "+" : "−") + size;
}

/** @param {Quantity} quantity */
function titleOf(quantity) {
  return (quantity.estimate ? page.marks.estimate.symbol : "") + quantity.title;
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
