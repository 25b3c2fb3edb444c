const compact = new Intl.NumberFormat("en", { notation: "compact" });
const shorten = (text, length) => text.length > length ? [...text].slice(0, length - 1).join("") + "…" : text;
const levelLabel = level => (level < 1e5 ? number : compact).format(level);

const TOP = 18, AXIS = 24, BAR = 12, LETTER = 6.5;

// layout places the parts of a chart. On a narrow screen each label stands above its part, and has the whole width.
function layout(target, view) {
  const label = view.narrow ? 14 : 0, several = target.measures.length > 1;
  const band = several ? 24 : 74, gap = several ? label + 8 : 0, first = TOP + label;
  const bands = target.measures.map((name, i) => ({ name, top: first + i * (band + gap), bottom: first + i * (band + gap) + band }));
  const bottom = bands.at(-1).bottom, lane = BAR + 5 + label;
  return { bands, bottom, laneAt: row => bottom + AXIS + label + row * lane, height: bottom + AXIS + target.lanes.length * lane };
}

// Chart draws one target. The view is what all charts share: the clock, the time shown and the width.
class Chart {
  constructor(target, times, lanes, view) {
    Object.assign(this, { target, times, lanes, view }, layout(target, view));
    this.peak = Math.max(1, target.baseline ?? 0, ...target.states.flatMap(s => [...s.levels, s.ceiling].map(level => level ?? 0)));
    this.cursor = svg("line", { class: "cursor", y1: TOP, y2: this.height, visibility: "hidden" });
    this.node = svg("svg", { width: view.width, height: this.height, "aria-hidden": true },
      ...this.axis(), ...this.bands.flatMap((band, i) => this.band(band, i)), ...lanes.flatMap((lane, i) => this.lane(lane, i)), ...this.marks(), this.cursor);
  }

  x(t) {
    const { from, until, left, width } = this.view;
    return Math.round(10 * (left + (width - left) * Math.min(1, Math.max(0, (t - from) / (until - from))))) / 10;
  }

  // An unknown original is drawn half way up.
  y(band, level) { return Math.round(band.bottom - (band.bottom - band.top) * (level === null ? 0.5 : level / this.peak)); }

  // bars is a path with a box for each start and end. Those that touch on the screen become one.
  bars(edges, y, height) {
    const boxes = [];
    for (let i = 0; i < edges.length; i += 2) {
      if (edges[i + 1] <= this.view.from || edges[i] >= this.view.until) continue;
      const start = this.x(edges[i]), end = Math.max(start + 1, this.x(edges[i + 1])), last = boxes.at(-1);
      if (last && start <= last.end) last.end = Math.max(last.end, end); else boxes.push({ start, end });
    }
    return boxes.map(box => `M${box.start},${y}H${box.end}v${height}H${box.start}z`).join("");
  }

  // label names the part whose top is at y.
  label(text, y, offset) {
    const { narrow, left, width } = this.view;
    return narrow ? svg("text", { class: "label", x: 0, y: y - 3 }, shorten(text, Math.floor(width / LETTER)))
      : svg("text", { class: "label end", x: left - 8, y: y + offset }, shorten(text, Math.floor(left / 7)));
  }

  axis() {
    const { ticks, weekends, width } = this.view, top = this.bands[0].top;
    return [
      svg("path", { class: "weekend", d: this.bars(weekends, top, this.bottom - top) }),
      svg("path", { class: "grid", d: ticks.map(t => `M${this.x(t.at)},${top}V${this.bottom + 14}`).join("") }),
      ...ticks.filter(t => this.x(t.at) + 3 + 6 * t.label.length < width).map(t => svg("text", { class: "tick", x: this.x(t.at) + 3, y: this.bottom + 14 }, t.label)),
    ];
  }

  band(band, i) {
    const { left, width } = this.view, { baseline, states } = this.target;
    const nodes = [svg("path", { class: "grid", d: `M${left},${band.bottom}H${width}` })];
    if (baseline !== null) nodes.push(svg("line", { class: "baseline", x1: left, x2: width, y1: this.y(band, baseline), y2: this.y(band, baseline) }));
    if (states.some(s => s.ceiling !== undefined)) nodes.push(...this.steps(band, "ceiling", s => s.ceiling));
    nodes.push(...this.steps(band, "level", s => s.levels[i]));
    return [...nodes, ...(this.bands.length > 1 ? [this.label(band.name, band.top, 16)] : this.levelLabels(band))];
  }

  levelLabels(band) {
    const { baseline, counted, states } = this.target, nodes = [];
    const highestName = states.some(s => s.ceiling === this.peak) ? "max" : band.name;
    if (baseline || states.some(s => s.levels[0] || s.ceiling)) nodes.push(this.label(counted ? `${highestName} ${levelLabel(this.peak)}` : band.name, band.top, 4));
    if (this.view.narrow) return nodes;
    const floors = states.map(s => s.levels[0]), highest = Math.max(...floors);
    const middle = floors.includes(null) ? null : highest < this.peak ? highest : baseline ?? 0, y = this.y(band, middle);
    if (counted && y > band.top + 11 && y < band.bottom - 11) nodes.push(this.label(middle === null ? "original" : levelLabel(middle), y, 4));
    return [...nodes, this.label(counted ? "0" : "none", band.bottom, 4)];
  }

  steps(band, kind, levelOf) {
    const { from, until, left, width } = this.view, { states, steps } = this.target;
    let area = `M${left},${band.bottom}`, line = "", unknown = "", before;
    const seen = new Set(); // a dense rule has many steps in one pixel
    for (let i = stepAt(this.times, from); i < this.times.length && this.times[i] < until; i++) {
      const level = levelOf(states[steps[i]]), start = this.x(this.times[i]), end = this.x(this.times[i + 1] ?? until);
      const y = level === undefined ? band.top : this.y(band, level); // an unknown max may be as high as any
      if (Math.floor(start) !== Math.floor(end)) seen.clear(); else if (seen.has(y)) continue; else seen.add(y);
      area += `H${start}V${y}`;
      line += `M${start},${before ?? y}V${y}`;
      if (typeof level === "number") line += `H${end}`; else unknown += `M${start},${y}H${end}`;
      before = y;
    }
    return [
      svg("path", { class: `area ${kind}`, d: `${area}H${width}V${band.bottom}z` }),
      svg("path", { class: `line ${kind}`, d: line }),
      svg("path", { class: `line ${kind} unknown`, d: unknown }),
    ];
  }

  lane(lane, row) {
    const y = this.laneAt(row);
    const nodes = [
      this.label(lane.name, y, 10),
      svg("path", { class: "track", d: this.bars([this.view.from, this.view.until], y, BAR) }),
      svg("path", { class: lane.type, d: this.bars(lane.edges, y, BAR) }),
    ];
    let free = 0;
    lane.names?.forEach((name, i) => {
      const start = this.x(lane.edges[2 * i]), end = this.x(lane.edges[2 * i + 1]);
      if (end - start < 48 || start < free) return;
      nodes.push(svg("text", { class: "entry", x: start + 4, y: y + 9.5 }, shorten(name, Math.floor((end - start - 8) / 7))));
      free = end;
    });
    return nodes;
  }

  marks() {
    const { clock, now, from, until, width } = this.view;
    const marks = [...clock.changes.map(c => ["clock", c.at, `clocks ${c.by > 0 ? "+" : "−"}${Math.abs(c.by) / HOUR}h`]), ["now", now, "now"]];
    let free = 0; // a label moves on past the one before it
    return marks.filter(([, at]) => at >= from && at < until).sort((a, b) => a[1] - b[1]).flatMap(([kind, at, label]) => {
      const x = this.x(at), length = 7 * label.length, start = Math.min(Math.max(x + 4, free), width - length);
      free = start + length + 8;
      return [svg("line", { class: kind, x1: x, x2: x, y1: 3, y2: this.bottom }), svg("text", { class: kind, x: start, y: 12 }, label)];
    });
  }

  // moveCursor hides it for no instant.
  moveCursor(t) {
    fill(this.cursor, t === undefined ? { visibility: "hidden" } : { x1: this.x(t), x2: this.x(t), visibility: "visible" }, []);
  }
}
