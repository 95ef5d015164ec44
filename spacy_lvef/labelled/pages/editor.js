// The screen and its keys.
const KINDS = {
  QUANT: { name: "EF number", key: "N" },
  QUAL: { name: "Level in words", key: "W" },
  LVEF: { name: "Name of the EF", key: "E" },
  LVSF: { name: "Name of systolic function", key: "F" },
};
const PERCENTAGE = /(\d[\d.,–-]{0,9} ?(?:%|percent))/i;

const work = new Work(about.name, records.map((note) => note.record));
let index, text, chosen; // the open note, its NoteText, and the position of the chosen span among its spans
const spans = () => work.states[index].spans;
const capitalized = (name) => words(name).replace(/^./, (letter) => letter.toUpperCase());

function tell(message, isProblem = false) {
  byId("message").textContent = message;
  byId("message").className = isProblem ? "problem" : "";
}

function openNote(at) {
  [index, text] = [at, new NoteText(records[at])];
  work.remember("position", at);
  chosen = Math.max(0, spans().findIndex(isValue));
  draw();
  byId("note").scrollTop = 0;
  byId("note").querySelector("mark")?.scrollIntoView({ block: "center" });
  // A button keeps the focus, or a second Enter on Next would accept the note.
  if (!document.activeElement?.matches("nav button")) byId("note").focus({ preventScroll: true });
}

function choose(position) {
  chosen = position;
  draw();
  for (const element of document.querySelectorAll(".chosen")) element.scrollIntoView({ block: "nearest" });
}

// What the reviewer can do

function accept() {
  const accepted = index;
  if (!work.states[index].reviewed) work.change(index, { reviewed: true });
  goToUnreviewed();
  tell(work.reviewed === records.length ? "Every note is reviewed. Save the file." : `Accepted note ${accepted + 1}.`);
}

function leaveUnreviewed() {
  const left = index;
  if (work.states[index].reviewed) work.change(index, { reviewed: false });
  goToUnreviewed();
  tell(`Note ${left + 1} is not reviewed, and won't count until it is.`);
}

function goToUnreviewed() {
  const later = work.states.findIndex((state, at) => at > index && !state.reviewed);
  const next = later < 0 ? work.states.findIndex((state) => !state.reviewed) : later;
  openNote(next < 0 ? index : next);
}

function turn(step) {
  tell("");
  if (records[index + step]) openNote(index + step);
}

function addSpan(label) {
  const selected = text.selectedIn(byId("note"));
  if (!selected) return tell("First select the words in the note.", true);
  const [start, end] = selected;
  const overlaps = (span) => span.start < end && start < span.end;
  const kept = spans().filter((span) => !overlaps(span));
  const span = { start, end, label };
  if (isValue(span)) {
    const distance = (mention) => Math.max(mention.start - end, start - mention.end);
    const [nearest] = kept.filter((other) => !isValue(other)).sort((one, other) => distance(one) - distance(other));
    span.of = label === "QUANT" ? "LVEF" : nearest?.label ?? "LVSF";
    span.status = spans().filter(overlaps).find(isValue)?.status ?? "current";
  }
  const replaced = spans().length - kept.length;
  work.change(index, { spans: [...kept, span].sort((one, other) => one.start - other.start) });
  getSelection().removeAllRanges();
  choose(spans().indexOf(span));
  tell(`Marked: ${KINDS[label].name}${replaced ? `, in place of ${counted(replaced, "mark")}` : ""}.`);
}

function editSpan(changes) {
  const span = spans()[chosen];
  if (!span || !isValue(span) || same(span, { ...span, ...changes })) return;
  work.change(index, { spans: spans().with(chosen, { ...span, ...changes }) });
  tell("");
  draw();
}

function deleteSpan() {
  if (!spans()[chosen]) return;
  work.change(index, { spans: spans().toSpliced(chosen, 1) });
  choose(Math.min(chosen, spans().length - 1));
  tell("Deleted the mark.");
}

function retrace(from, to) {
  if (!work.history[from].length) return;
  const changed = work.retrace(from, to);
  if (changed === index) choose(Math.max(0, Math.min(chosen, spans().length - 1)));
  else openNote(changed);
  tell(from === "done" ? "Undone." : "Done again.");
}

function save() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([work.toFile()], { type: "application/x-ndjson" }));
  link.download = `${decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html?$/i, "") || "review"}.jsonl`;
  link.click();
  drawProgress();
  tell(`Saved ${link.download} among your downloads, with ${counted(work.reviewed, "reviewed note")}. It holds patient data.`);
}

async function openFile() {
  const [file] = byId("file").files;
  if (!file) return;
  try {
    const { taken, conflicts } = work.merge(await file.text());
    if (work.states[index].reviewed) goToUnreviewed();
    else openNote(index);
    const differences = conflicts ? ` Where both had accepted a note with different marks (${conflicts}), the later edit stands.` : "";
    tell(`Took the work on ${counted(taken, "note")} from ${file.name}.${differences}`);
  } catch (error) {
    tell(error.message, true);
  }
  byId("file").value = "";
}

// Drawing

function draw() {
  const focused = document.activeElement?.dataset.name;
  drawProgress();
  drawNote();
  drawSpans();
  drawKinds();
  if (focused) (byId("spans").querySelector(`[data-name="${focused}"]`) ?? byId("note")).focus({ preventScroll: true });
}

function drawProgress() {
  const { id, meta } = records[index].record;
  const { reviewed } = work.states[index];
  Object.assign(byId("progress"), { max: records.length, value: work.reviewed });
  byId("count").textContent = `${work.reviewed.toLocaleString()} of ${records.length.toLocaleString()} reviewed`;
  const unsaved = work.unsaved ? `Changes to ${counted(work.unsaved, "note")} are not in a file yet` : "";
  byId("unsaved").textContent = work.isRemembered ? unsaved : "This browser can't remember your work. Save before you close it";
  byId("heading").className = reviewed ? "reviewed" : "";
  byId("state").textContent = reviewed ? "Accepted" : "Not reviewed";
  byId("source").textContent = [`Note ${id}`, meta.patient_id && `patient ${meta.patient_id}`, meta.date].filter(Boolean).join(" · ");
  records.forEach(({ record }, at) => {
    const title = `${at + 1}. ${record.id}${record.meta.patient_id ? `, patient ${record.meta.patient_id}` : ""}${work.states[at].reviewed ? " ✓" : ""}`;
    const option = byId("notes").options[at] ?? add(byId("notes"), "option");
    if (option.textContent !== title) option.textContent = title;
  });
  byId("notes").selectedIndex = index;
  setEnabled(byId("previous"), index > 0);
  setEnabled(byId("next"), index < records.length - 1);
  setEnabled(byId("undo"), work.history.done.length > 0);
  setEnabled(byId("redo"), work.history.undone.length > 0);
}

function addMark(parent, span, shown) {
  const isFinding = about.findings.includes(span.status);
  return add(parent, "mark", shown, !isValue(span) ? "mention" : isFinding ? "" : "not-a-finding");
}

// The element's text must stay exactly the note's, since a selection's offsets are counted in it.
function drawNote() {
  const note = byId("note");
  const addUnmarked = (piece) => piece.split(PERCENTAGE).forEach((part, at) => (at % 2 ? add(note, "u", part) : part && note.append(part)));
  const scrolled = note.scrollTop;
  note.replaceChildren();
  let done = 0;
  spans().forEach((span, position) => {
    const [start, end] = text.toShown(span.start, span.end).map((offset) => Math.max(offset, done));
    addUnmarked(text.slice(done, start));
    const mark = addMark(note, span, text.slice(start, end));
    mark.classList.toggle("chosen", position === chosen);
    if (isValue(span)) mark.dataset.status = words(span.status);
    mark.onclick = () => getSelection().isCollapsed && chosen !== position && choose(position);
    done = end;
  });
  addUnmarked(text.slice(done));
  note.scrollTop = scrolled;
}

function addButton(parent, name, key, action) {
  const button = add(parent, "button", key ? `${name} ` : name);
  if (key) add(button, "kbd", key);
  button.dataset.name = name;
  onPress(button, action);
  return button;
}

function drawSpans() {
  byId("spans").replaceChildren();
  spans().forEach((span, position) => {
    const item = add(byId("spans"), "li", "", position === chosen ? "chosen" : "");
    const line = addButton(item, "", null, () => choose(position));
    line.dataset.name = `span ${position}`;
    addMark(add(line, "span"), span, text.slice(...text.toShown(span.start, span.end)).slice(0, 120));
    add(line, "small", isValue(span) ? words(span.status) : KINDS[span.label].name);
    if (position === chosen) drawChoices(item, span);
  });
}

function drawChoices(item, span) {
  if (isValue(span)) {
    const statuses = add(item, "div", "", "choices");
    STATUSES.forEach((status, at) => {
      addButton(statuses, capitalized(status), `${at + 1}`, () => editSpan({ status })).ariaPressed = status === span.status;
    });
  }
  const details = add(item, "div", "", "choices");
  if (span.label === "QUAL") {
    for (const [of, name] of [["LVEF", "Of the EF"], ["LVSF", "Of systolic function"]]) {
      addButton(details, name, null, () => editSpan({ of })).ariaPressed = of === span.of;
    }
  }
  if (span.label === "QUANT") drawBounds(details, span);
  addButton(details, "Delete", "D", deleteSpan);
}

function drawBounds(parent, span) {
  const bounds = work.boundsOf(index, span);
  const inputs = ["Read as", "to"].map((name, side) => {
    const input = add(add(parent, "label", name), "input");
    const placeholder = (bounds[0] ?? bounds[1]) === null ? "as text" : "open";
    return Object.assign(input, { type: "number", min: 1, max: 100, step: "any", value: bounds[side] ?? "", placeholder });
  });
  // Nothing is drawn again while the reviewer types, so the focus and a click under way are kept.
  parent.onchange = () => {
    const [low, high] = inputs.map((input) => (input.value ? input.valueAsNumber : null));
    if (!inputs.every((input) => input.validity.valid) || low > (high ?? 100)) {
      return tell("Not kept: give percentages from 1 to 100, the lower one first.", true);
    }
    const typed = (low ?? high) === null ? undefined : [low, high];
    work.change(index, { spans: spans().with(chosen, { ...spans()[chosen], bounds: typed }) });
    tell("");
    drawProgress();
  };
}

function drawKinds() {
  const isSelected = text.selectedIn(byId("note")) !== null;
  for (const button of byId("kinds").children) button.classList.toggle("ready", isSelected);
}

// Keys and buttons

const keys = {
  a: accept,
  u: leaveUnreviewed,
  arrowleft: () => turn(-1),
  arrowright: () => turn(1),
  j: () => spans().length && choose((chosen + 1) % spans().length),
  k: () => spans().length && choose((chosen + spans().length - 1) % spans().length),
  d: deleteSpan,
  delete: deleteSpan,
  backspace: deleteSpan,
  z: () => retrace("done", "undone"),
  y: () => retrace("undone", "done"),
  ...Object.fromEntries(STATUSES.map((status, at) => [at + 1, () => editSpan({ status })])),
  ...Object.fromEntries(Object.entries(KINDS).map(([label, { key }]) => [key.toLowerCase(), () => addSpan(label)])),
};

function actionOf(event) {
  const key = event.key.toLowerCase();
  if (event.altKey) return null;
  if (event.ctrlKey || event.metaKey) {
    return key === "s" ? save : event.target.matches("input") ? null : { z: event.shiftKey ? keys.y : keys.z, y: keys.y }[key];
  }
  if (event.target.matches("input, select") || (event.shiftKey && key.startsWith("arrow"))) return null;
  return key === "enter" ? !event.target.matches("button, summary") && accept : keys[key];
}

addEventListener("keydown", (event) => {
  const action = actionOf(event);
  // A key that is held down must not accept notes that nobody has read.
  const isHeld = event.repeat && (event.key === "Enter" || action === accept || action === deleteSpan);
  if (action || isHeld) event.preventDefault();
  if (action && !isHeld) action();
});
for (const [label, { name, key }] of Object.entries(KINDS)) delete addButton(byId("kinds"), name, key, () => addSpan(label)).dataset.name;
byId("kinds").onmousedown = (event) => event.preventDefault(); // or the click would clear the selection
byId("accept").onclick = (event) => event.detail < 2 && accept(); // a double click accepts one note
const buttons = { save, unreview: keys.u, undo: keys.z, redo: keys.y, previous: keys.arrowleft, next: keys.arrowright };
for (const [id, action] of Object.entries(buttons)) onPress(byId(id), action);
onPress(byId("open"), () => byId("file").click());
byId("file").onchange = openFile;
byId("notes").onchange = () => turn(byId("notes").selectedIndex - index);
document.addEventListener("selectionchange", drawKinds);
addEventListener("storage", () => {
  work.refresh();
  draw();
});
addEventListener("beforeunload", (event) => work.unsaved && !work.isRemembered && event.preventDefault());
byId("guide").open = !work.reviewed;
openNote(work.recall("position") ?? 0);
