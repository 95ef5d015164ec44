// One patient's studies as an SVG plot, and how their values and dates are spelled.
const DAY = 864e5;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const CIRCLE = "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0z";
const DIAMOND = "M0-8 8 0 0 8-8 0z";
const METHODS = {
  echo: ["Echo", CIRCLE],
  mri: ["MRI", "M-6-6h12v12h-12z"],
  nuclear: ["Nuclear", DIAMOND],
  MUGA: ["MUGA", DIAMOND],
  SPECT: ["SPECT", DIAMOND],
  PET: ["PET", DIAMOND],
  angiography: ["Angiography", "M0-8 8 6h-16z"],
  ct: ["CT", "M0 8 8-6h-16z"],
};
const GRADES = {
  mild: "Mildly reduced",
  moderate: "Moderately reduced",
  severe: "Severely reduced",
};
const PLOT_HEIGHT = 270;
const LANE_HEIGHT = 26;

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const methodName = (study) => METHODS[study.method]?.[0] ?? capital(words(study.method ?? "not stated"));
const isNumber = (study) => study.word === undefined;
const isRange = (study) => isNumber(study) && !study.sign && study.low !== study.high;
const isLooselyDated = (study) => study.best && study.earliest && study.earliest !== study.latest;

function valueText(study) {
  if (!isNumber(study)) return GRADES[study.word] ?? capital(words(study.word));
  const sign = { "<=": "≤", ">=": "≥" }[study.sign] ?? study.sign ?? "";
  return isRange(study) ? `${study.low}–${study.high}%` : `${sign}${study.number}%`;
}

function dayText(iso) {
  const [year, month, day] = iso.split("-").map(Number);
  return `${day} ${MONTHS[month - 1]} ${year}`;
}

// No more exact than the notes are.
function dateText({ best, earliest, latest, source, review }) {
  if (!best) return latest ? `Before ${dayText(latest)}` : "No date";
  const monthOf = (iso) => dayText(iso).replace(/^\d+ /, "");
  if (!earliest) return source === "note" ? `By ${dayText(best)}` : `About ${monthOf(best)}`;
  if (earliest === latest) return dayText(best);
  if (review.includes("date_ambiguous")) return `${dayText(best)}?`;
  if (earliest.slice(0, 7) === latest.slice(0, 7)) return monthOf(best);
  const isWithinAYear = earliest.slice(0, 4) === latest.slice(0, 4);
  if (isWithinAYear && earliest.endsWith("-01-01")) return best.slice(0, 4);
  return `${isWithinAYear ? monthOf(earliest).slice(0, 3) : monthOf(earliest)} – ${monthOf(latest)}`;
}

function draw(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function drawShape(parent, study, x, y) {
  const shape = METHODS[study.method]?.[1];
  const transform = `translate(${x} ${y}) scale(${shape ? 1 : 0.8})`;
  draw(parent, "path", { d: shape ?? CIRCLE, class: shape ? "shape" : "hollow", transform });
}

const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from)) * (end - start);
// Math.min(...list) overflows the stack on a long list.
const extent = (list) => list.reduce(([low, high], n) => [Math.min(low, n), Math.max(high, n)], [Infinity, -Infinity]);

function drawSparkline(parent, studies) {
  const svg = draw(parent, "svg", { width: 64, height: 30, "aria-hidden": true });
  const numbers = studies.filter(isNumber).slice(-12);
  const [step, y] = [Math.min(14, 56 / (numbers.length - 1)), scale(10, 75, 27, 3)];
  const places = numbers.map((study, at) => [60 - (numbers.length - 1 - at) * step, Math.max(3, Math.min(27, y(study.number)))]);
  draw(svg, "polyline", { class: "trend", points: places.join(" ") });
  places.forEach(([cx, cy], at) => draw(svg, "circle", { cx, cy, r: 3.2, class: "shape", "data-band": numbers[at].band }));
}

// The first days of months or of years, as many as have room.
function timeTicks(from, to, room) {
  const months = (to - from) / (30.44 * DAY);
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240].find((step) => months / step <= room) ?? 1200;
  const ticks = [];
  for (let month = Math.floor((new Date(from).getUTCFullYear() * 12) / step) * step; ; month += step) {
    const [year, time] = [Math.floor(month / 12), Date.UTC(Math.floor(month / 12), month % 12)];
    if (time > to) return ticks;
    if (time >= from) ticks.push([time, step < 12 ? `${MONTHS[month % 12]} ${year}` : year]);
  }
}

// Numbers stand against the bands. Words have a lane below them, and undated studies a column before them:
// a height or a day would be made up. The lowest lane has a mark for each note that quotes a study.
class Plot {
  constructor(svg, studies, choose) {
    Object.assign(this, { svg, studies, choose, places: new Map() });
    svg.replaceChildren();
    this.measure();
    this.drawBands();
    this.drawTimeAxis();
    this.threads = draw(svg, "g");
    const joined = studies.filter((study) => study.best && isNumber(study));
    joined.sort((one, other) => one.best.localeCompare(other.best));
    draw(svg, "polyline", { class: "trend", points: joined.map((study) => this.places.get(study)).join(" ") });
    this.quotes = studies.map((study, at) => this.drawQuotes(study, at));
    this.points = studies.map((study, at) => this.drawPoint(study, at));
    this.taken = [...this.places.values()].map(([x, y]) => ({ x, y: y + 5, half: 6 })); // by a text's baseline
    for (let at = studies.length - 1; at >= 0; at--) this.label(at); // the latest get room first
  }

  measure() {
    const { studies } = this;
    const width = this.svg.clientWidth;
    const undated = studies.filter((study) => !study.best);
    [this.left, this.right] = [52, width - (width > 600 ? 104 : 6)];
    this.dated = this.left + (undated.length && Math.min(24 + 56 * undated.length, width / 4));
    this.wordLane = PLOT_HEIGHT + LANE_HEIGHT / 2 + 2;
    this.quoteLane = this.wordLane + (studies.every(isNumber) ? 0 : LANE_HEIGHT + 14);
    this.bottom = this.quoteLane + LANE_HEIGHT / 2;
    this.svg.setAttribute("viewBox", `0 0 ${width} ${this.bottom + 24}`);

    const days = studies.flatMap((study) => [study.best, study.best && study.earliest, ...study.quotes.map((quote) => quote.day)]);
    const [first, last] = extent(days.filter(Boolean).map(Date.parse));
    const margin = Math.max((last - first) * 0.05, (90 * DAY - (last - first)) / 2);
    this.times = first <= last ? [first - margin, last + margin] : null;
    const x = this.times && scale(...this.times, this.dated + 8, this.right);
    this.x = (day) => x(Date.parse(day));

    const [low, high] = extent(studies.filter(isNumber).flatMap((study) => [study.low ?? study.high, study.high ?? study.low]));
    this.percents = [Math.max(0, Math.min(20, Math.floor(low / 10 - 0.8) * 10)), Math.max(70, Math.ceil(high / 10 + 0.6) * 10)];
    this.y = scale(...this.percents, PLOT_HEIGHT, 8);
    const column = scale(-0.7, undated.length - 0.3, this.left, this.dated);
    let placed = 0;
    for (const study of studies) {
      const x = study.best ? this.x(study.best) : column(placed++);
      this.places.set(study, [x, isNumber(study) ? this.y(study.number) : this.wordLane]);
    }
  }

  drawBands() {
    const { svg, left, right, y, percents: [lowest, highest] } = this;
    const cuts = [lowest, about.reduced_up_to, about.preserved_from, highest];
    const limits = [`≤${cuts[1]}%`, `${cuts[1] + 1}–${cuts[2] - 1}%`, `≥${cuts[2]}%`];
    ["reduced", "mildly_reduced", "preserved"].forEach((band, at) => {
      const [top, height] = [y(cuts[at + 1]), y(cuts[at]) - y(cuts[at + 1])];
      draw(svg, "rect", { class: "band", "data-band": band, x: left, y: top, width: right - left, height });
      const name = { class: "band-name", "data-band": band, x: right + 10 };
      draw(svg, "text", { ...name, y: top + height / 2 - 3 }, capital(words(band)));
      draw(svg, "text", { ...name, y: top + height / 2 + 11 }, limits[at]);
    });
    const label = (text, y) => draw(svg, "text", { x: left - 8, y: y + 4, "text-anchor": "end" }, text);
    for (let percent = lowest; percent <= Math.min(highest, 100); percent += 10) {
      draw(svg, "path", { class: "grid", d: `M${left} ${y(percent)}H${right}` });
      label(`${percent}%`, y(percent));
    }
    if (this.quoteLane > this.wordLane) label("Words", this.wordLane + 2);
    label("Quotes", this.quoteLane + 1);
  }

  drawTimeAxis() {
    const { svg, left, dated, right, bottom } = this;
    const label = (text, x) => draw(svg, "text", { x, y: bottom + 18, "text-anchor": "middle" }, text);
    draw(svg, "path", { class: "axis", d: `M${left} ${bottom}H${right}` });
    if (dated > left) {
      draw(svg, "rect", { x: dated, y: 0, width: 8, height: bottom + 1, fill: "#fff" });
      label("No date", (left + dated) / 2);
    }
    for (const [time, text] of this.times ? timeTicks(...this.times, (right - dated) / 80) : []) {
      const x = this.x(new Date(time).toISOString());
      draw(svg, "path", { class: "grid", d: `M${x} 8V${bottom}` });
      draw(svg, "path", { class: "axis", d: `M${x} ${bottom}v4` });
      if (x < svg.clientWidth - 28 && (dated === left || x > dated + 24)) label(text, x);
    }
  }

  quotePlaces(study) {
    return [...new Set(study.quotes.filter((quote) => quote.day).map((quote) => Math.round(this.x(quote.day))))];
  }

  drawQuotes(study, at) {
    const d = this.quotePlaces(study).map((x) => `M${x} ${this.quoteLane - 4}v10`).join("");
    const marks = draw(this.svg, "path", { class: "quote", "data-band": study.band, d });
    marks.onclick = () => this.choose(at);
    return marks;
  }

  drawPoint(study, at) {
    const [x, y] = this.places.get(study);
    const name = `${valueText(study)}, ${dateText(study)}${study.method ? `, ${methodName(study)}` : ""}`;
    const point = draw(this.svg, "g", { class: "point", "data-band": study.band, role: "button", "aria-label": name });
    point.onclick = () => this.choose(at);
    draw(point, "title", {}, name);
    draw(point, "circle", { class: "halo", cx: x, cy: y, r: 13 });
    if (isRange(study)) draw(point, "path", { class: "range", d: `M${x} ${this.y(study.low)}V${this.y(study.high)}` });
    if (isLooselyDated(study)) {
      const [from, to] = [this.x(study.earliest), Math.min(this.x(study.latest), this.right)];
      draw(point, "path", { class: "extent", d: `M${from} ${y - 3}v6m0-3H${to}m0-3v6` });
    }
    if (study.sign) {
      const way = study.sign.startsWith("<") ? 1 : -1;
      draw(point, "path", { class: "extent", d: `M${x} ${y}v${20 * way}m-4 ${-5 * way}l4 ${5 * way} 4 ${-5 * way}` });
    }
    drawShape(point, study, x, y);
    return point;
  }

  // A value is written on the side that the line leaves free. One with no room shows when it is chosen.
  label(at) {
    const study = this.studies[at];
    const [[centre, y], text] = [this.places.get(study), valueText(study)];
    const half = text.length * (isNumber(study) ? 4.8 : 4.2);
    const x = Math.max(this.left + half, Math.min(centre, this.right - half));
    const reach = (end) => Math.max(17, isRange(study) ? Math.abs(this.y(end) - y) + 6 : 0);
    const [above, below] = [y - reach(study.high), y + reach(study.low) + 10];
    const beside = [this.studies[at - 1], this.studies[at + 1]].filter((other) => other?.best && isNumber(other));
    const slopes = beside.map((other) => this.places.get(other)).map(([toX, toY]) => Math.atan2(y - toY, Math.abs(centre - toX)));
    const isValley = slopes.reduce((sum, slope) => sum + slope, 0) > 0;
    let sides = isValley && below < PLOT_HEIGHT ? [below, above] : [above, below];
    if (study.sign) sides = [study.sign.startsWith("<") ? above : below];
    if (!isNumber(study)) sides = [y + 23];
    const isFree = (side) => !this.taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - side) < 14);
    const side = sides.find(isFree);
    if (side === undefined) this.points[at].classList.add("crowded");
    else this.taken.push({ x, y: side, half });
    draw(this.points[at], "text", { class: isNumber(study) ? "value" : "value word", x, y: side ?? sides[0], "text-anchor": "middle" }, text);
  }

  // Threads run from the chosen study to the notes that quote it.
  show(at) {
    const study = this.studies[at];
    const [[x, y], end] = [this.places.get(study), this.quoteLane - 6];
    const d = this.quotePlaces(study).map((to) => `M${x} ${y}Q${to} ${y + (end - y) * 0.15} ${to} ${end}`).join("");
    this.svg.append(this.quotes[at]); // on top, as one note may quote several studies
    this.threads.replaceChildren();
    draw(this.threads, "path", { class: "thread", "data-band": study.band, d });
  }
}

