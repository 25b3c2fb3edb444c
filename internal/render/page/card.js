const stepAt = (times, t) => Math.max(0, search(times.length, i => times[i] > t) - 1);

// series returns one of a plan's lists of instants.
function series(plan, index) {
  let t = plan.from;
  plan.decoded ??= [];
  return plan.decoded[index] ??= plan.series[index].map(gap => t += gap);
}

// Card is one target. It makes its nodes only when it is first shown, and draws only near the screen, which keeps ten thousand quick.
class Card {
  static pointed;

  update(target, plan) {
    Object.assign(this, { target, plan, name: `${target.kind}/${target.name}`, words: undefined, drawn: undefined });
    this.changes = target.steps.filter((state, i) => i > 0 && target.states[state].values !== target.states[target.steps[i - 1]].values).length;
    return this;
  }

  get times() { return series(this.plan, this.target.times); }
  get lanes() { return this.target.lanes.map(i => ({ ...this.plan.lanes[i], edges: series(this.plan, this.plan.lanes[i].times) })); }
  state(step) { return this.target.states[this.target.steps[step]]; }

  // matches takes the whole name of a namespace as that alone, and not as the start of others.
  matches(word, isNamespace) {
    const { namespace, name, workload = this.name, aliases = [], lanes, states } = this.target;
    if (isNamespace) return namespace === word || name === word;
    this.words ??= [
      ...[this.name, workload, ...aliases].map(name => `${namespace}/${name}`), ...states.flatMap(s => s.because),
      ...lanes.flatMap(i => [this.plan.lanes[i].id, ...new Set(this.plan.lanes[i].names)]),
    ].join("\n").toLowerCase();
    return this.words.includes(word);
  }

  // show returns the card's node, up to date but for the chart.
  show() {
    if (!this.node) this.build();
    const { kind, name, workload, original, usage, hours, live } = this.target;
    this.box.style.height = layout(this.target, view).height + "px";
    this.heading.replaceChildren(
      html("h3", {}, html("span", {}, kind + "/"), name),
      html("span", {}, [workload && `scales ${workload}`, `original ${original}`].filter(Boolean).join(" · ")),
      html("span", { class: hours?.[0] < hours?.[1] ? "usage saved" : "usage" }, usage));
    this.present.replaceChildren(...(live ? this.describePresent(live) : []));
    return this.node;
  }

  build() {
    this.heading = html("div", { class: "heading" });
    this.present = html("div", { class: "present" });
    this.box = html("div", { class: "chart", tabindex: 0, role: "application", "aria-label": `${this.name}: the arrow keys step through its changes` });
    this.node = Object.assign(html("article", {}, this.heading, this.present, this.box), { card: this });
    nearScreen.observe(this.node);

    this.box.onpointerdown = this.box.onpointermove = event => {
      const x = event.clientX - this.box.getBoundingClientRect().left - view.left;
      if (x < 0) this.leave(); else this.point(view.from + Math.min(1, x / (view.width - view.left)) * (view.until - view.from - 1));
    };
    this.box.onpointerleave = event => event.pointerType === "touch" || this.leave(); // a finger leaves at the end of every tap
    this.box.onfocus = () => this.box.matches(":focus-visible") && this.point(view.from);
    this.box.onblur = () => this.leave();
    this.box.onkeydown = event => this.press(event);
  }

  describePresent(live) {
    const step = stepAt(this.times, view.now), planned = this.state(step), { clock } = view;
    const next = this.times.findIndex((_, i) => i > step && this.state(i).values !== planned.values);
    const [kind, readiness] = live.asleep ? ["asleep", "asleep"]
      : live.ready < live.wanted ? ["short", `${live.ready} of ${live.wanted} ready`] : ["ready", live.wanted ? `${live.ready} ready` : ""];
    return [
      live.values && readiness && html("span", { class: `badge ${kind}` }, readiness),
      live.values && html("strong", {}, live.values),
      html("span", {}, (live.values === planned.values ? "" : `planned ${planned.values} `) + "because " + planned.because.join(", ")),
      html("span", { class: "soft" }, next < 0 ? "no change in this plan" : `next ${this.state(next).values}, ${clock.format(this.times[next])}`),
      live.notice && html("span", { class: "notice" }, live.notice),
    ].filter(Boolean);
  }

  draw() {
    if (this.drawn === view.version) return;
    this.chart = new Chart(this.target, this.times, this.lanes, view);
    this.box.replaceChildren(this.chart.node);
    this.drawn = view.version;
    if (Card.pointed === this) this.point(this.at);
  }

  point(t) {
    if (Card.pointed !== this) Card.pointed?.leave();
    this.draw();
    [Card.pointed, this.at] = [this, t];
    this.chart.moveCursor(t);
    const tip = $("tip"), box = this.box.getBoundingClientRect(), x = box.left + this.chart.x(t), room = document.documentElement.clientWidth;
    tip.replaceChildren(...this.describe(t));
    Object.assign(tip, { hidden: false }).style.left = 0;
    const { offsetWidth: width, offsetHeight: height } = tip, beside = [x + 12, x - 12 - width].find(left => left >= 0 && left + width <= room - 8);
    // Where there is no room beside the cursor, the tip goes beneath the chart, or above it.
    const top = beside !== undefined ? Math.min(box.top + TOP, innerHeight - height - 8) : box.bottom + height < innerHeight ? box.bottom : box.top - height;
    tip.style.left = (beside ?? (room - width) / 2) + "px";
    tip.style.top = scrollY + top + "px";
  }

  // describe returns what there is to say about an instant.
  describe(t) {
    const step = stepAt(this.times, t), state = this.state(step), end = this.times[step + 1] ?? this.target.ends, { clock } = view;
    const lines = [
      html("div", { class: "soft" }, this.name + (this.target.namespace && ` in ${this.target.namespace}`)),
      html("div", { class: "values" }, state.values),
      html("div", {}, "because " + state.because.join(", ")),
      html("div", { class: "soft" }, `${step ? "from" : "at the start of the plan,"} ${clock.formatFully(this.times[step])}`),
      html("div", { class: "soft" }, `${end ? "until " + clock.formatFully(end) : "with no end in sight"}, ${clock.zone}`),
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

  leave() {
    this.chart?.moveCursor();
    if (Card.pointed !== this) return;
    Card.pointed = undefined;
    $("tip").hidden = true;
  }

  // press steps through the changes and the starts of the Calendars' entries.
  press(event) {
    const entries = this.lanes.filter(lane => lane.type === "calendar").flatMap(lane => lane.edges.filter((_, i) => i % 2 === 0));
    const stops = [...new Set([...this.times, ...entries.filter(t => t > this.plan.from)])].sort((a, b) => a - b), at = stepAt(stops, this.at ?? view.from);
    const t = stops[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: stops.length - 1 }[event.key]];
    if (event.key === "Escape") this.leave();
    if (t === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (t < view.from || t >= view.until) choose({ day: view.clock.midnight(t) });
    this.point(t);
  }
}

const near = new Set();
const nearScreen = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) near.add(target.card); else near.delete(target.card);
  }
  near.forEach(card => card.draw());
}, { rootMargin: "600px" });

addEventListener("pointerdown", event => Card.pointed?.box.contains(event.target) || Card.pointed?.leave(), { capture: true });
