const PAGE = 100;
const DOUBTS = {
  values_differ: "Its sources give different values.",
  preliminary: "Only a preliminary read was found.",
  date_ambiguous: "Its date can be read in two ways.",
  order_unclear: "A study in another band may be later.",
  old_value_again: "An earlier value is given again with no date. It may be a quote or a new study.",
  said_to_have_recovered: "A note says that it has since recovered, but gives no value.",
};
const latestOf = (patient) => patient.studies.at(-1);
const inBand = (band) => (patient) => latestOf(patient)?.band === band;
const GROUPS = {
  "All patients": () => true,
  "Latest is reduced": inBand("reduced"),
  "Latest is mildly reduced": inBand("mildly_reduced"),
  "Latest is preserved": inBand("preserved"),
  "Latest is indeterminate": inBand("indeterminate"),
  [`Ever ${about.threshold}% or less`]: (patient) => patient.quality_measure,
  "Improved": (patient) => patient.improved,
  "Fell 10 points, to under 50%": (patient) => patient.fall?.is_cardiotoxic,
  "A study to review": (patient) => patient.studies.some((study) => study.review.length),
  "No LVEF": (patient) => !patient.studies.length,
};
const studiesCounted = (number) => (number === 1 ? "1 study" : `${number.toLocaleString()} studies`);

let shown = [];
let first = 0;
let patient = null;
let chosen = 0;
let plot = null;

function addValue(parent, study) {
  add(parent, "b", valueText(study), isNumber(study) ? "" : "word").dataset.band = study.band;
}

// The keyboard stops once in a list, at its current item, and the arrows move within it.
function markCurrent(items, current) {
  [...items].forEach((item, at) => {
    item.setAttribute("aria-current", at === current);
    item.setAttribute("tabindex", at === Math.max(current, 0) ? 0 : -1);
  });
}

function onArrows(element, move) {
  element.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    move(step);
    element.querySelector("[aria-current='true']").focus();
  });
}

function filter() {
  const [search, isInGroup] = [byId("search").value.trim().toLowerCase(), GROUPS[byId("show").value]];
  shown = records.filter((one) => isInGroup(one) && one.id.toLowerCase().includes(search));
  // "12" is more likely patient 12 than patient 1234.
  shown.sort((one, other) => (other.id.toLowerCase() === search) - (one.id.toLowerCase() === search));
  drawList(0);
  showPatient(search ? shown[0] : (shown.slice(0, PAGE).find(latestOf) ?? shown[0]));
}

function drawList(start) {
  first = start;
  const page = shown.slice(first, first + PAGE);
  byId("patients").replaceChildren();
  byId("patients").scrollTop = 0;
  for (const one of page) {
    const button = add(byId("patients"), "button");
    add(button, "span", one.id).title = one.id;
    add(button, "small", one.studies.length ? studiesCounted(one.studies.length) : "No LVEF");
    drawSparkline(button, one.studies);
    if (latestOf(one)) addValue(button, latestOf(one));
    onPress(button, () => showPatient(one));
  }
  const part = shown.length > PAGE ? `${(first + 1).toLocaleString()} to ${(first + page.length).toLocaleString()} of ` : "";
  byId("count").textContent = part + counted(shown.length, "patient");
  byId("pages").hidden = shown.length <= PAGE;
  setEnabled(byId("previous"), first > 0);
  setEnabled(byId("next"), first + PAGE < shown.length);
}

function goToPatient(at) {
  if (!shown[at]) return;
  if (at < first || at >= first + PAGE) drawList(at - (at % PAGE));
  showPatient(shown[at]);
}

function showPatient(one) {
  patient = one;
  byId("chart").hidden = !patient;
  if (!patient) return;
  markCurrent(byId("patients").children, shown.indexOf(patient) - first);
  const { studies } = patient;
  const [quotes, notes] = [studies.reduce((sum, study) => sum + study.quotes.length, 0), counted(patient.notes, "note")];
  byId("patient").textContent = `Patient ${patient.id}`;
  byId("tally").textContent = quotes ? `${studiesCounted(studies.length)}, from ${counted(quotes, "quote")} in ${notes}` : `No LVEF in ${notes}`;
  for (const id of ["answers", "figure", "evidence"]) byId(id).hidden = !quotes;
  if (!quotes) return;
  drawAnswers();
  drawLegend();
  drawStudies();
  chosen = studies.length - 1;
  drawPlot();
}

function drawAnswers() {
  const { studies, lowest, fall, improved, earlier } = patient;
  byId("answers").replaceChildren();
  function card(title, answer, detail, at) {
    const button = add(byId("answers"), "button");
    add(button, "small", title);
    if (typeof answer === "string") add(button, "b", answer);
    else addValue(button, answer);
    add(button, "small", detail);
    setEnabled(button, at !== undefined);
    onPress(button, () => choose(at));
  }
  const origin = (study) => dateText(study) + (study.method ? ` · ${methodName(study)}` : "");
  const change = (from, to) => `${valueText(studies[from])} → ${valueText(studies.at(to))}`;
  card("Latest", latestOf(patient), origin(latestOf(patient)), studies.length - 1);
  card("Lowest", studies[lowest], origin(studies[lowest]), lowest);
  card("Fall from baseline", fall ? counted(fall.points, "point") : "–", fall ? change(fall.baseline, fall.nadir) : "None found", fall?.nadir);
  const [verdict, grounds] = earlier === undefined ? ["–", "Nothing to compare"] : [improved ? "Yes" : "No", change(earlier, -1)];
  card(`Improved from ≤${about.reduced_up_to}%`, verdict, grounds, earlier);
}

function drawLegend() {
  function key(id, text) {
    const entry = add(byId(id), "span");
    const svg = draw(entry, "svg", { width: 18, height: 18, "aria-hidden": true });
    entry.append(text);
    return svg;
  }
  const { studies } = patient;
  for (const id of ["methods", "marks"]) byId(id).replaceChildren();
  for (const study of new Map(studies.map((study) => [study.method, study])).values()) {
    drawShape(key("methods", study.method ? methodName(study) : "Method not stated"), study, 9, 9);
  }
  if (studies.some(isRange)) draw(key("marks", "Range"), "path", { class: "range", d: "M9 2v14" });
  if (studies.some(isLooselyDated)) draw(key("marks", "Possible dates"), "path", { class: "extent", d: "M1 6v6m0-3h16m0-3v6" });
  draw(key("marks", "A note that quotes a study"), "path", { class: "quote", d: "M9 4v10" });
}

function drawStudies() {
  byId("studies").replaceChildren();
  patient.studies.forEach((study, at) => {
    const row = add(byId("studies"), "tr");
    add(row, "td", dateText(study));
    const value = add(row, "td");
    addValue(value, study);
    if (study.review.length) add(value, "span", "review", "tag doubt");
    add(row, "td", methodName(study), study.method ? "" : "quiet");
    add(row, "td", study.quotes.length);
    add(row, "td", study.confidence?.toFixed(2));
    row.onclick = () => choose(at);
  });
}

function drawPlot() {
  plot = new Plot(byId("plot"), patient.studies, choose);
  choose(chosen);
}

function choose(at) {
  const study = patient.studies[at];
  if (!study) return;
  chosen = at;
  plot.show(at);
  markCurrent(plot.points, at);
  markCurrent(byId("studies").children, at);
  byId("chosen").textContent = `${valueText(study)} · ${dateText(study)} · ${counted(study.quotes.length, "quote")}`;
  for (const id of ["remarks", "quotes"]) byId(id).replaceChildren();
  for (const reason of study.review) add(byId("remarks"), "p", DOUBTS[reason] ?? `${capital(words(reason))}.`, "doubt");
  if (study.source === "note") add(byId("remarks"), "p", "No note dates this study, so it stands at its first quote.");
  study.quotes.forEach((quote, position) => {
    const item = add(byId("quotes"), "li");
    const source = add(add(item, "div", quote.day ? dayText(quote.day) : "No date"), "small", `Note ${quote.note}`);
    if (position === study.best_quote && study.quotes.length > 1) add(source, "span", "source", "tag").title = "It gives the study's value";
    addSnippet(add(item, "p"), quote.pieces);
  });
}

for (const name of Object.keys(GROUPS)) {
  const size = records.filter(GROUPS[name]).length;
  if (size || name === "All patients") add(byId("show"), "option", `${name} (${size.toLocaleString()})`).value = name;
}
if (about.as_of) byId("as-of").textContent = `, from the notes written up to ${dayText(about.as_of)}`;
onPress(byId("previous"), () => goToPatient(first - PAGE));
onPress(byId("next"), () => goToPatient(first + PAGE));
onArrows(byId("patients"), (step) => goToPatient(shown.indexOf(patient) + step));
for (const id of ["plot", "studies"]) onArrows(byId(id), (step) => choose(chosen + step));
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
addEventListener("resize", () => patient?.studies.length && drawPlot());
filter();
