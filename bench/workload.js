// Keeps node's parser, compilers, collector and libraries busy for the given seconds of CPU time,
// so that a recording has thousands of symbols in deep and varied stacks.
"use strict";

const { createHash } = require("crypto");
const util = require("util");
const vm = require("vm");
const zlib = require("zlib");

function tree(depth, seed) {
  if (depth === 0) {
    return { id: seed, name: `leaf ${seed.toString(36)}`, weight: seed / 7 };
  }
  return { depth, children: [0, 1, 2].map((i) => tree(depth - 1, seed * 3 + i)) };
}

function expression(depth, seed) {
  if (depth === 0) {
    return `x * ${seed}`;
  }
  const inner = expression(depth - 1, seed + 1);
  return [`(${inner}) + 1`, `[${inner}][0]`, `(() => ${inner})()`][(seed * 7 + depth) % 3];
}

const jobs = [
  (round) => JSON.parse(JSON.stringify(tree(5, round))),
  (round) => structuredClone(tree(4, round)),
  (round) => util.inspect(tree(3, round), { depth: 9 }).replace(/leaf (\w+)/g, "$1"),
  (round) => vm.runInThisContext(`for (let x = 0; x < 3000; x++) ${expression(8, round)}`),
  (round) => zlib.inflateSync(zlib.deflateSync(JSON.stringify(tree(4, round)))),
  (round) => createHash("sha256").update(expression(40, round)).digest("hex"),
  (round) => Array.from({ length: 500 }, (_, i) => String((i * round) % 1009)).sort(),
];

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const seconds = Number(process.argv[2]);
for (let round = 0; cpuSeconds() < seconds; round++) {
  jobs.forEach((job) => job(round));
}
