// A note as it is shown and as it is stored. Offsets count code points, as Python's do, never UTF-16 units.
class NoteText {
  constructor({ record, shown, pieces }) {
    this.stored = Array.from(record.text);
    this.shown = shown === null ? this.stored : Array.from(shown);
    this.pieces = pieces.map(([start, end, first, last]) => ({ shown: [start, end], stored: [first, last] }));
  }

  toStored(start, end) {
    return this.#carry(start, end, "shown", "stored");
  }

  toShown(start, end) {
    return this.#carry(start, end, "stored", "shown") ?? [0, 0];
  }

  slice(start, end) {
    return this.shown.slice(start, end).join("");
  }

  // The stored offsets of what is selected within `element`, without white space at its edges.
  selectedIn(element) {
    const selection = getSelection();
    if (!selection.rangeCount || selection.isCollapsed) return null;
    const range = selection.getRangeAt(0);
    const offset = (node, at) => {
      const before = document.createRange();
      before.selectNodeContents(element);
      const side = before.comparePoint(node, at);
      if (side) return side < 0 ? 0 : this.shown.length;
      before.setEnd(node, at);
      return Array.from(before.toString()).length;
    };
    let [start, end] = [offset(range.startContainer, range.startOffset), offset(range.endContainer, range.endOffset)];
    while (start < end && !this.shown[start].trim()) start += 1;
    while (start < end && !this.shown[end - 1].trim()) end -= 1;
    return start < end ? this.toStored(start, end) : null;
  }

  #carry(start, end, from, to) {
    const touched = this.pieces.filter((piece) => piece[from][1] > start && piece[from][0] < end);
    if (!touched.length) return null;
    const [first, last] = [touched[0], touched.at(-1)];
    const isEven = (piece) => piece.shown[1] - piece.shown[0] === piece.stored[1] - piece.stored[0];
    return [
      first[to][0] + (isEven(first) ? Math.max(0, start - first[from][0]) : 0),
      last[to][1] - (isEven(last) ? Math.max(0, last[from][1] - end) : 0),
    ];
  }
}

