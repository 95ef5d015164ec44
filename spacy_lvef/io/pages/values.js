const PAGE = 100;
const BIN = 5;
const BANDS = ["other", "indeterminate", "preserved", "mildly_reduced", "reduced"];
const collator = new Intl.Collator(undefined, { numeric: true });

records.forEach((row, position) => {
  row.position = position;
  if (!row.finding) row.band = null;
  const nudge = { "<": -0.1, ">": 0.1 }[row.comparator] ?? 0;
  row.number = (row.low ?? row.high) === null ? null : ((row.low ?? row.high) + (row.high ?? row.low)) / 2 + nudge;
  // Bins end on a multiple of five, so that the cut-off of 40 or less falls between two of them.
  row.bin = row.number === null ? null : Math.min(100 / BIN, Math.max(1, Math.ceil(row.number / BIN))) - 1;
  row.snippet = row.pieces.map(([, text]) => text).join("");
  row.searched = [...row.carried, row.snippet].join("\n").toLowerCase();
});

// `readings` gives a cell's date with the month first and with the day first. The whole column has one
// order: the one that reads more of it. A column that is mostly not dates is sorted as text.
function sortKey(text, readings) {
  const filled = records.filter(text);
  const [monthFirst, dayFirst] = [0, 1].map((order) => filled.filter((row) => readings(row)?.[order]).length);
  if (2 * Math.max(monthFirst, dayFirst) <= filled.length) return (row) => text(row) || null;
  return (row) => readings(row)?.[Number(dayFirst > monthFirst)] ?? null;
}

const columns = [
  ...about.carried.map((title, at) => {
    const show = (row) => row.carried[at];
    return { title, show, key: sortKey(show, (row) => row.carried_dates[at]), className: "carried" };
  }),
  { title: "Value", key: (row) => row.number, show: (row) => row.value },
  { title: "Band", key: (row) => row.band },
  { title: "Status", key: (row) => row.status },
  { title: "Method", key: (row) => row.method },
  { title: "Date", key: sortKey((row) => row.date, (row) => row.dates), show: (row) => row.date },
  { title: "Confidence", key: (row) => row.confidence, show: (row) => row.confidence?.toFixed(3) },
  { title: "Snippet", key: (row) => row.snippet },
];
const confidenceColumn = columns.at(-2);
let sortedBy = confidenceColumn;
let direction = 1;
let chosenBin = null;
let shown = [];
let first = 0;

function sort() {
  const compare = (a, b) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
  records.sort((one, other) => compare(sortedBy.key(one), sortedBy.key(other)) || one.position - other.position);
  const way = direction > 0 ? "ascending" : "descending";
  for (const column of columns) column.header.ariaSort = column === sortedBy ? way : null;
  byId("order").textContent =
    sortedBy === confidenceColumn ? `${direction > 0 ? "least" : "most"} confident first` : `sorted by ${sortedBy.title}, ${way}`;
  filter();
}

function filter() {
  const [status, band, method, exactColumn] = ["status", "band", "method", "exact-column"].map((id) => byId(id).value);
  const [search, exact] = ["search", "exact"].map((id) => byId(id).value.trim().toLowerCase());
  const [from, to, confidence] = ["from", "to", "confidence"].map((id) => byId(id).valueAsNumber);
  const anyValue = Number.isNaN(from) && Number.isNaN(to);
  // As in `cohort`, all of a value must lie within the limits, and it must be the patient's, unless a status is chosen.
  const isWithin = (row) => (row.finding || status) && row.bounds && !(row.bounds[0] < from) && !(row.bounds[1] > to);
  const matching = records.filter((row) =>
    row.searched.includes(search) &&
    (!exact || row.carried[exactColumn].toLowerCase() === exact) &&
    (!status || row.status === status || (status === "findings" && row.finding)) &&
    (!band || row.band === band) &&
    (!method || row.method === method) &&
    !(row.confidence > confidence) &&
    (anyValue || isWithin(row)));
  shown = chosenBin === null ? matching : matching.filter((row) => row.bin === chosenBin);
  drawHistogram(matching);
  drawPage(0);
}

function drawHistogram(rows) {
  const bins = bars.map(() => ({ total: 0 }));
  for (const row of rows.filter((row) => row.bin !== null)) {
    const [bin, band] = [bins[row.bin], row.band ?? "other"];
    bin[band] = (bin[band] ?? 0) + 1;
    bin.total += 1;
  }
  const tallest = Math.max(1, ...bins.map((bin) => bin.total));
  bins.forEach((bin, at) => {
    const [bar, above, upTo] = [bars[at], at * BIN, (at + 1) * BIN];
    bar.title = bar.ariaLabel = `Over ${above}%, up to ${upTo}%: ${bin.total}`;
    bar.ariaPressed = at === chosenBin;
    bar.replaceChildren();
    add(bar, "span", bin.total ? bin.total.toLocaleString() : "");
    for (const band of BANDS.filter((name) => bin[name])) {
      add(bar, "i", "", band).style.height = `${Math.max(1, (100 * bin[band]) / tallest)}px`;
    }
    const label = add(bar, "small");
    add(label, "span", `${above + 1}–`);
    label.append(upTo);
  });
}

function drawPage(start) {
  first = start;
  const page = shown.slice(first, first + PAGE);
  byId("rows").replaceChildren();
  for (const row of page) {
    const line = add(byId("rows"), "tr", "", row.finding ? "" : "aside");
    for (const column of columns.slice(0, -1)) {
      add(line, "td", column.show ? column.show(row) : words(column.key(row)), column.className).dataset.title = column.title;
    }
    const snippet = add(line, "td", "", "snippet");
    snippet.title = `Characters ${row.start} to ${row.end}`;
    addSnippet(snippet, row.pieces);
  }
  const [from, to, count, total] = [first + 1, first + page.length, shown.length, records.length].map((n) => n.toLocaleString());
  const whole = shown.length < records.length ? ` (filtered from ${total})` : "";
  byId("count").textContent = (page.length ? `Measurements ${from} to ${to} of ${count}` : "No measurements") + whole;
  setEnabled(byId("previous"), first > 0);
  setEnabled(byId("next"), first + PAGE < shown.length);
  fitTable();
}

function fitTable() {
  const table = byId("table");
  table.className = "";
  if (table.offsetWidth > byId("filters").offsetWidth + 1) table.className = "cards";
}

function scrollToFirstRow() {
  scrollTo(0, Math.min(scrollY, byId("filters").offsetTop));
}

const bars = Array.from({ length: 100 / BIN }, (_, at) => {
  const bar = add(byId("histogram"), "button");
  onPress(bar, () => {
    chosenBin = at === chosenBin ? null : at;
    filter();
  });
  return bar;
});
for (const column of columns) {
  column.header = add(byId("head"), "th");
  onPress(add(column.header, "button", column.title), () => {
    direction = column === sortedBy ? -direction : 1;
    sortedBy = column;
    sort();
    scrollToFirstRow();
  });
}
about.carried.forEach((title, at) => {
  Object.assign(add(byId("exact-column"), "option", title), { value: at, defaultSelected: at === about.patient });
});
for (const field of ["status", "band", "method"]) {
  for (const name of [...new Set(records.map((row) => row[field]))].filter(Boolean).sort()) {
    add(byId(field), "option", words(name)).value = name;
  }
}
for (const [id, pages] of [["previous", -1], ["next", 1]]) {
  onPress(byId(id), () => {
    drawPage(first + pages * PAGE);
    scrollToFirstRow();
  });
}
onPress(byId("clear"), () => {
  byId("filters").reset();
  chosenBin = null;
  filter();
});
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
addEventListener("resize", fitTable);
sort();
