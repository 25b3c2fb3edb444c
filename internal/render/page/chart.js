
// Text from manifests only ever becomes a text node.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact" });
const shorten = (text, length) => text.length > length ? [...text].slice(0, length - 1).join("") + "…" : text;
const levelLabel = level => (level < 1e5 ? number : compact).format(level);

const TOP = 18, BOTTOM = 92, LANES = 116, LANE = 17;
const chartHeight = target => LANES + target.lanes.length * LANE;

// Chart draws one target. The view is what all charts share: the clock, the time shown and the width.
class Chart {
  constructor(target, times, lanes, view) {
    Object.assign(this, { target, times, lanes, view });
    this.peak = Math.max(1, target.baseline ?? 0, ...target.states.flatMap(s => [s.level ?? 0, s.ceiling ?? 0]));
    this.cursor = svg("line", { class: "cursor", y1: TOP, y2: chartHeight(target), visibility: "hidden" });
    this.node = svg("svg", { width: view.width, height: chartHeight(target), "aria-hidden": true },
      ...this.background(), ...this.values(), ...lanes.flatMap((lane, i) => this.lane(lane, i)), ...this.marks(), this.cursor);
  }

  x(t) {
    const { from, until, left, width } = this.view;
    return Math.round(10 * (left + (width - left) * Math.min(1, Math.max(0, (t - from) / (until - from))))) / 10;
  }

  // An unknown original is drawn half way up.
  y(level) { return Math.round(BOTTOM - (BOTTOM - TOP) * (level === null ? 0.5 : level / this.peak)); }

  stepAt(t) { return Math.max(0, search(this.times.length, i => this.times[i] > t) - 1); }
  state(step) { return this.target.states[this.target.steps[step]]; }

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

  background() {
    const { ticks, weekends, left, width } = this.view, { baseline, measure, counted, states } = this.target;
    const level = (y, text) => svg("text", { class: "end", x: left - 8, y: y + 4 }, text);
    const nodes = [
      svg("path", { class: "weekend", d: this.bars(weekends, TOP, BOTTOM - TOP) }),
      svg("path", { class: "grid", d: ticks.map(t => `M${this.x(t.at)},${TOP}V${BOTTOM + 14}`).join("") + `M${left},${BOTTOM}H${width}` }),
      ...ticks.filter(t => this.x(t.at) + 6 * t.label.length < width).map(t => svg("text", { x: this.x(t.at) + 4, y: BOTTOM + 14 }, t.label)),
      level(BOTTOM, counted ? "0" : "none"),
    ];
    const highestName = states.some(s => s.ceiling === this.peak) ? "max" : measure;
    if (baseline || states.some(s => s.level || s.ceiling)) nodes.push(level(TOP, counted ? `${highestName} ${levelLabel(this.peak)}` : measure));
    const floors = states.map(s => s.level), highest = Math.max(...floors);
    const middle = floors.includes(null) ? null : highest < this.peak ? highest : baseline ?? 0;
    if (this.y(middle) > TOP + 11 && this.y(middle) < BOTTOM - 11) {
      nodes.push(level(this.y(middle), middle === null ? "original" : levelLabel(middle)));
    }
    if (baseline !== null) nodes.push(svg("line", { class: "baseline", x1: left, x2: width, y1: this.y(baseline), y2: this.y(baseline) }));
    return nodes;
  }

  values() {
    const bounded = this.target.states.some(s => s.ceiling !== undefined);
    return [...(bounded ? this.steps("ceiling") : []), ...this.steps("level")];
  }

  steps(key) {
    const { from, until, left, width } = this.view;
    let area = `M${left},${BOTTOM}`, line = "", unknown = "", before;
    const seen = new Set(); // a dense rule has many steps in one pixel
    for (let i = this.stepAt(from); i < this.times.length && this.times[i] < until; i++) {
      const level = this.state(i)[key], start = this.x(this.times[i]), end = this.x(this.times[i + 1] ?? until);
      const y = level === undefined ? TOP : this.y(level); // an unknown max may be as high as any
      if (Math.floor(start) !== Math.floor(end)) seen.clear(); else if (seen.has(y)) continue; else seen.add(y);
      area += `H${start}V${y}`;
      line += `M${start},${before ?? y}V${y}`;
      if (typeof level === "number") line += `H${end}`; else unknown += `M${start},${y}H${end}`;
      before = y;
    }
    return [
      svg("path", { class: `area ${key}`, d: `${area}H${width}V${BOTTOM}z` }),
      svg("path", { class: `line ${key}`, d: line }),
      svg("path", { class: `line ${key} unknown`, d: unknown }),
    ];
  }

  lane(lane, row) {
    const { from, until, left } = this.view, y = LANES + row * LANE;
    const nodes = [
      svg("text", { class: "end", x: left - 8, y: y + 10 }, shorten(lane.name, Math.floor(left / 7))),
      svg("path", { class: "track", d: this.bars([from, until], y, 12) }),
      svg("path", { class: lane.type, d: this.bars(lane.edges, y, 12) }),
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
      return [svg("line", { class: kind, x1: x, x2: x, y1: 3, y2: BOTTOM }), svg("text", { class: kind, x: start, y: 12 }, label)];
    });
  }

  // point moves the cursor, and returns what there is to say about that instant.
  point(t) {
    fill(this.cursor, { x1: this.x(t), x2: this.x(t), visibility: "visible" }, []);
    const step = this.stepAt(t), state = this.state(step), { clock } = this.view, next = this.times[step + 1];
    const lines = [
      html("div", { class: "soft" }, `${clock.format(this.times[step])} ${next ? "to " + clock.format(next) : "onward"}`),
      html("div", { class: "values" }, state.values),
      html("div", {}, "because " + state.because.join(", ")),
    ];
    for (const lane of this.lanes) {
      for (let i = 0; i < lane.edges.length && lane.edges[i] <= t; i += 2) {
        if (lane.edges[i + 1] <= t || state.because.includes(lane.id)) continue;
        lines.push(html("div", { class: "soft" }, lane.type === "calendar"
          ? `${lane.id}: ${lane.names[i / 2] || "a listed date"}`
          : `also open: ${lane.id} ${lane.sets ?? ""}`));
      }
    }
    return lines;
  }
}
