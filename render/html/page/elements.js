// Small parts of the page. Names only ever become text nodes.
"use strict";
/* global page */
/* exported element, button, swatch, bar, markedNumber, valueElement, changeElement */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

/** @param {string} classes @param {() => void} action @param {...(Node | string)} children */
function button(classes, action, ...children) {
  const made = element("button", classes, ...children);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** @param {string} colour */
function swatch(colour) {
  const made = element("span", "swatch");
  made.style.backgroundColor = colour;
  return made;
}

/** @param {{colour: string, percent: number, title?: string}[]} segments */
function bar(segments) {
  const made = element("span", "bar");
  for (const { colour, percent, title } of segments) {
    const segment = made.appendChild(element("span", ""));
    segment.style.backgroundColor = colour;
    segment.style.width = `${percent}%`;
    if (title) segment.title = title;
  }
  return made;
}

/** @param {string} text @param {string} marks @param {string} classes */
function markedNumber(text, marks = "", classes = "") {
  return element("span", `figure ${classes}`, text, element("span", "marks", marks));
}

/** @param {Value | undefined} value */
function valueElement(value) {
  if (!value) return "";
  const { text, flagged } = value;
  return flagged ? markedNumber(text, page.marks.flagged.symbol, "strong") : markedNumber(text);
}

/** @param {string | undefined} text @param {boolean | undefined} significant */
function changeElement(text, significant) {
  if (!text) return "";
  return significant
    ? markedNumber(text, "", "change")
    : markedNumber(text, page.marks.insignificant.symbol, "change faint");
}
