"use strict";
// Note text only ever reaches the page through textContent.
const PAGE = 100;
const BIN = 5;
const BANDS = ["other", "indeterminate", "preserved", "mildly_reduced", "reduced"];
const byId = (id) => document.getElementById(id);
const [carried, ...all] = JSON.parse(byId("data").textContent);
const words = (name) => (name ?? "").replaceAll("_", " ");
const collator = new Intl.Collator(undefined, { numeric: true });

for (const row of all) {
  row.finding = row.status === "current" || row.status === "historical";
  if (!row.finding) row.band = null;
  const nudge = { "<": -0.1, ">": 0.1 }[row.comparator] ?? 0;
  row.number = (row.low ?? row.high) === null ? null : ((row.low ?? row.high) + (row.high ?? row.low)) / 2 + nudge;
  row.snippet = row.pieces.map(([, text]) => text).join("");
  row.searched = [...row.carried, row.snippet].join("\n").toLowerCase();
}

const columns = [
  ...carried.map((title, at) => ({ title, key: (row) => row.carried[at] })),
  { title: "Value", key: (row) => row.number, show: (row) => row.value },
  { title: "Band", key: (row) => row.band },
  { title: "Status", key: (row) => row.status },
  { title: "Method", key: (row) => row.method },
  { title: "Date", key: (row) => row.date, show: (row) => row.date },
  { title: "Confidence", key: (row) => row.confidence, show: (row) => row.confidence?.toFixed(3) },
  { title: "Snippet", key: (row) => row.snippet },
];
for (const column of columns.slice(0, carried.length)) column.show = column.key;
let sortedBy = columns.at(-2);
let direction = 1;
let shown = [];
let first = 0;

function add(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text ?? "";
  return element;
}

function sort() {
  all.sort((one, other) => {
    const [a, b] = [sortedBy.key(one), sortedBy.key(other)];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  for (const column of columns) {
    column.header.ariaSort = column !== sortedBy ? null : direction > 0 ? "ascending" : "descending";
  }
  filter();
}

function filter() {
  const [search, status, band, method] = ["search", "status", "band", "method"].map((id) => byId(id).value);
  const [from, to, confidence] = ["from", "to", "confidence"].map((id) => byId(id).valueAsNumber);
  const term = search.trim().toLowerCase();
  const matching = all.filter((row) =>
    row.searched.includes(term) &&
    (!status || row.status === status || (status === "findings" && row.finding)) &&
    (!band || row.band === band) &&
    (!method || row.method === method) &&
    !(row.confidence > confidence));
  const anyValue = Number.isNaN(from) && Number.isNaN(to);
  shown = matching.filter((row) => anyValue || (row.number !== null && !(row.number < from) && !(row.number > to)));
  drawHistogram(matching);
  drawPage(0);
}

// Bins end on a multiple of five, so that the cut-off of 40 or less falls between two of them.
function drawHistogram(rows) {
  const bins = Array.from({ length: 100 / BIN }, () => ({ total: 0 }));
  for (const row of rows) {
    if (row.number === null) continue;
    const bin = bins[Math.min(bins.length - 1, Math.max(0, Math.ceil(row.number / BIN) - 1))];
    const band = row.band ?? "other";
    bin[band] = (bin[band] ?? 0) + 1;
    bin.total += 1;
  }
  const tallest = Math.max(1, ...bins.map((bin) => bin.total));
  byId("histogram").replaceChildren();
  bins.forEach((bin, at) => {
    const [above, upTo] = [at * BIN, (at + 1) * BIN];
    const bar = add(byId("histogram"), "button");
    bar.title = bar.ariaLabel = `Over ${above}%, up to ${upTo}%: ${bin.total}`;
    add(bar, "span", bin.total ? bin.total.toLocaleString() : "");
    for (const band of BANDS.filter((name) => bin[name])) {
      const part = add(bar, "i");
      part.className = band;
      part.style.height = `${Math.max(1, (100 * bin[band]) / tallest)}px`;
    }
    add(bar, "small", `${above + 1}–${upTo}`);
    bar.onclick = () => {
      byId("from").value = at ? above + 0.01 : 0;
      byId("to").value = upTo;
      filter();
    };
  });
}

function drawPage(start) {
  first = start;
  const page = shown.slice(first, first + PAGE);
  byId("rows").replaceChildren();
  for (const row of page) {
    const line = add(byId("rows"), "tr");
    line.classList.toggle("aside", !row.finding);
    for (const column of columns.slice(0, -1)) add(line, "td", column.show ? column.show(row) : words(column.key(row)));
    const snippet = add(line, "td");
    snippet.title = `Characters ${row.start} to ${row.end}`;
    for (const [tag, text] of row.pieces) add(snippet, tag, text);
  }
  const [from, to, count, total] = [first + 1, first + page.length, shown.length, all.length].map((n) => n.toLocaleString());
  const whole = shown.length < all.length ? ` (filtered from ${total})` : "";
  byId("count").textContent = (page.length ? `Measurements ${from} to ${to} of ${count}` : "No measurements") + whole;
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= shown.length;
}

function turn(pages) {
  drawPage(first + pages * PAGE);
  scrollTo(0, Math.min(scrollY, byId("filters").offsetTop));
}

for (const column of columns) {
  column.header = add(byId("head"), "th");
  add(column.header, "button", column.title).onclick = () => {
    direction = column === sortedBy ? -direction : 1;
    sortedBy = column;
    sort();
  };
}
for (const field of ["status", "band", "method"]) {
  for (const name of [...new Set(all.map((row) => row[field]))].filter(Boolean).sort()) {
    add(byId(field), "option", words(name)).value = name;
  }
}
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => {
  byId("filters").reset();
  filter();
};
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
sort();
