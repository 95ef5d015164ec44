// The reviewer's work: each note's state, its history, its copy in the browser, and the labelled file.
// A state is { spans, reviewed, edited }. It holds no text, and a number only if the reviewer typed it.
const STATUSES = about.statuses;
const isValue = (span) => span.label === "QUANT" || span.label === "QUAL";
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

class Work {
  constructor(name, notes) {
    this.prefix = `spacy-lvef ${name} `;
    this.notes = notes;
    this.isRemembered = true;
    this.history = { done: [], undone: [] };
    this.states = notes.map((_, index) => this.#recalled(index));
    this.savedAt = this.recall("saved") ?? 0;
  }

  get reviewed() {
    return this.states.filter((state) => state.reviewed).length;
  }

  get unsaved() {
    return this.states.filter((state) => state.edited > this.savedAt).length;
  }

  change(index, changes) {
    this.#record([[index, { ...this.states[index], ...changes, edited: this.#now() }]]);
  }

  // Takes a step from one history to the other, and gives the index of its first note.
  retrace(from, to) {
    const step = this.history[from].pop().map(([index, state]) => [index, { ...state, edited: this.#now() }]);
    this.history[to].push(this.#apply(step));
    return step[0][0];
  }

  // A number's [low, high]: as typed, or as the model read it. Without either, `evaluate` reads the text.
  boundsOf(index, span) {
    const suggested = this.notes[index].spans.find((s) => s.start === span.start && s.end === span.end && s.label === span.label);
    return span.bounds ?? [suggested?.low ?? null, suggested?.high ?? null];
  }

  toFile() {
    const lines = this.notes.map((note, index) => {
      const { spans, reviewed, edited } = this.states[index];
      const saved = spans.map((span) => {
        const [low, high] = this.boundsOf(index, span);
        return { ...span, bounds: undefined, ...((low ?? high) === null ? {} : { low, high }) };
      });
      return JSON.stringify({ ...note, spans: saved, reviewed, edited: edited ? new Date(edited) : undefined });
    });
    this.#setSavedAt(this.#now());
    return lines.join("\n") + "\n";
  }

  // An accepted note outranks one that is not, and then the later edit does. Throws on a file that doesn't fit.
  merge(file) {
    const step = [];
    let conflicts = 0;
    for (const [index, theirs] of this.#read(file)) {
      const mine = this.states[index];
      if (mine.reviewed === theirs.reviewed && same(mine.spans, theirs.spans)) continue;
      conflicts += mine.reviewed && theirs.reviewed;
      if (mine.reviewed === theirs.reviewed ? theirs.edited >= mine.edited : theirs.reviewed) step.push([index, theirs]);
    }
    const hadWork = this.states.some((state) => state.edited);
    if (step.length) this.#record(step);
    this.#setSavedAt(hadWork ? Math.min(this.savedAt, ...step.map(([, state]) => state.edited - 1)) : this.#now());
    return { taken: step.length, conflicts };
  }

  // Another tab on the same notes has written.
  refresh() {
    this.states = this.states.map((state, index) => this.recall(index) ?? state);
    this.savedAt = this.recall("saved") ?? this.savedAt;
  }

  recall(key) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + key));
    } catch {
      this.isRemembered = false;
      return null;
    }
  }

  remember(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
    } catch {
      this.isRemembered = false;
    }
  }

  #recalled(index) {
    return this.recall(index) ?? { spans: this.#spansOf(index, this.notes[index].spans), reviewed: false, edited: 0 };
  }

  // Later than all that came before, even if a colleague's clock is ahead.
  #now() {
    return this.states.reduce((now, state) => Math.max(now, state.edited + 1), Math.max(Date.now(), this.savedAt + 1));
  }

  #setSavedAt(time) {
    this.savedAt = Math.max(0, time);
    this.remember("saved", this.savedAt);
  }

  #record(step) {
    this.history.done.push(this.#apply(step));
    this.history.undone = [];
  }

  // Gives the step that would take this one back.
  #apply(step) {
    return step.map(([index, state]) => {
      const earlier = this.states[index];
      this.states[index] = state;
      this.remember(index, state);
      return [index, earlier];
    });
  }

  #spansOf(index, saved) {
    return saved.map(({ start, end, label, of, status, low = null, high = null }) => {
      const span = { start, end, label };
      if (isValue(span)) Object.assign(span, { of: of ?? "LVEF", status: status ?? "current" });
      const isTyped = (low ?? high) !== null && !same([low, high], this.boundsOf(index, span));
      return isTyped ? { ...span, bounds: [low, high] } : span;
    }).sort((one, other) => one.start - other.start);
  }

  #read(file) {
    const key = (note) => JSON.stringify([String(note.id), note.text]);
    const places = new Map(this.notes.map((note) => [key(note), []]));
    this.notes.forEach((note, index) => places.get(key(note)).push(index));
    const found = [];
    file.split(/\r?\n/).forEach((line, at) => {
      if (!line.trim()) return;
      const problem = (what) => new Error(`Nothing was changed: line ${at + 1} of that file ${what}.`);
      let note;
      try {
        note = JSON.parse(line);
      } catch {
        throw problem("is not a labelled note. Choose a file that Save wrote");
      }
      const index = note && places.get(key(note))?.shift();
      if (typeof index !== "number") throw problem("is not one of this page's notes. Open it on the page that saved it");
      const spans = Array.isArray(note.spans) && note.spans.every(Boolean) && this.#spansOf(index, note.spans);
      if (!spans || !areSound(spans, Array.from(note.text).length)) throw problem("has damaged marks");
      found.push([index, { spans, reviewed: note.reviewed === true, edited: Date.parse(note.edited) || 0 }]);
    });
    if (!found.length) throw new Error("Nothing was changed: that file is empty.");
    return found;
  }
}

function areSound(spans, length) {
  return spans.every((span, at) =>
    [span.start, span.end].every(Number.isInteger) &&
    (spans[at - 1]?.end ?? 0) <= span.start && span.start < span.end && span.end <= length &&
    (span.bounds ?? []).every((bound) => bound === null || typeof bound === "number") &&
    (isValue(span) ? STATUSES.includes(span.status) && about.mentions.includes(span.of) : about.mentions.includes(span.label)));
}

