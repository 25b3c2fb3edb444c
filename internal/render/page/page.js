
const $ = id => document.getElementById(id);
const plan = JSON.parse($("plan").textContent);
const view = { from: plan.from, until: plan.until, now: plan.now };

const decoded = new Map();
function series(index) {
  let t = plan.from;
  if (!decoded.has(index)) decoded.set(index, plan.series[index].map(gap => t += gap));
  return decoded.get(index);
}

// Card is one target. Only those near the screen have a chart, which keeps a thousand quick.
class Card {
  constructor(target) {
    const name = `${target.kind}/${target.name}`, [planned, original] = target.hours ?? [0, 0];
    this.target = target;
    this.words = [target.namespace + "/" + name, target.workload, ...target.lanes.map(i => plan.lanes[i].id), ...target.states.flatMap(s => s.because)]
      .join(" ").toLowerCase();
    this.changes = target.steps.filter((state, i) => i > 0 && target.states[state].values !== target.states[target.steps[i - 1]].values).length;
    this.box = html("div", { class: "chart", tabindex: 0, role: "application", "aria-label": `${name}: the arrow keys step through its changes` });
    this.box.style.height = chartHeight(target) + "px";
    const facts = [target.namespace && `in ${target.namespace}`, target.workload && `scales ${target.workload}`, `original ${target.original}`];
    this.node = html("section", {}, html("div", { class: "heading" },
      html("h2", {}, html("span", {}, target.kind + "/"), target.name),
      html("span", {}, facts.filter(Boolean).join(" · ")),
      html("span", { class: planned < original ? "usage saved" : "usage" }, target.usage)), this.box);

    this.box.onpointermove = event => {
      const x = event.clientX - this.box.getBoundingClientRect().left - view.left;
      if (x < 0) this.leave(); else this.point(view.from + x / (view.width - view.left) * (view.until - view.from));
    };
    this.box.onfocus = () => this.box.matches(":focus-visible") && this.point(view.from);
    this.box.onpointerleave = this.box.onblur = () => this.leave();
    this.box.onkeydown = event => this.press(event);
  }

  draw() {
    if (this.drawn === view.version) return;
    const lanes = this.target.lanes.map(i => ({ ...plan.lanes[i], edges: series(plan.lanes[i].times) }));
    this.chart = new Chart(this.target, series(this.target.times), lanes, view);
    this.box.replaceChildren(this.chart.node);
    this.drawn = view.version;
  }

  point(t) {
    this.draw();
    this.at = t;
    const tip = $("tip"), box = this.box.getBoundingClientRect(), x = box.left + this.chart.x(t);
    tip.replaceChildren(...this.chart.point(t));
    Object.assign(tip, { hidden: false }).style.left = 0;
    tip.style.left = Math.max(0, x + 12 + tip.offsetWidth < innerWidth - 24 ? x + 12 : x - 12 - tip.offsetWidth) + "px";
    tip.style.top = Math.min(box.top + TOP, innerHeight - tip.offsetHeight - 8) + "px";
  }

  leave() {
    $("tip").hidden = true;
    this.chart?.cursor.setAttribute("visibility", "hidden");
  }

  press(event) {
    this.draw();
    const times = this.chart.times, step = this.chart.stepAt(this.at ?? view.from);
    const t = times[{ ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: times.length - 1 }[event.key]];
    if (event.key === "Escape") this.leave();
    if (t === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (t < view.from || t >= view.until) show(t);
    this.point(t);
  }
}

const cards = new Map(plan.targets.map(target => new Card(target)).map(card => [card.node, card]));
const near = new Set();
const observer = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) near.add(cards.get(target)); else near.delete(cards.get(target));
  }
  near.forEach(card => card.draw());
}, { rootMargin: "600px" });

// show redraws, with the chosen length of time starting on the day of an instant.
function show(t = view.from) {
  const { clock } = view, span = Number($("span").value);
  view.from = span ? Math.max(plan.from, clock.instant(clock.midnight(Math.min(t, plan.until - 1)))) : plan.from;
  view.until = span ? Math.min(plan.until, clock.instant(clock.midnight(view.from) + span)) : plan.until;
  view.width = $("targets").clientWidth - 34;
  view.left = view.width < 700 ? 84 : 132;
  view.ticks = clock.ticks(view.from, view.until, (view.width - view.left) / 80);
  view.weekends = view.until - view.from < 100 * DAY ? clock.weekends(view.from, view.until) : [];
  view.version = {};
  $("range").textContent = `${clock.format(plan.from, true)} to ${clock.format(plan.until, true)}, ${clock.zone}`;
  $("earlier").disabled = view.from <= plan.from;
  $("later").disabled = view.until >= plan.until;
  near.forEach(card => card.draw());
}

function setZone() {
  view.clock = new Clock($("zone").value, plan.from, plan.until);
  show();
}

function filter() {
  const words = $("search").value.toLowerCase().split(/\s+/);
  let count = 0, changes = 0, planned = 0, original = 0;
  for (const card of cards.values()) {
    card.node.hidden = !words.every(word => card.words.includes(word));
    if (card.node.hidden) continue;
    count++;
    changes += card.changes;
    planned += card.target.hours?.[0] ?? 0;
    original += card.target.hours?.[1] ?? 0;
  }
  const gap = Math.abs(original - planned);
  $("count").textContent = number.format(count) + (count < cards.size ? ` of ${number.format(cards.size)}` : "");
  $("changes").textContent = number.format(changes);
  $("usage").hidden = planned + original === 0;
  $("hours-label").textContent = planned > original ? "Replica-hours added" : "Replica-hours saved";
  $("hours").textContent = number.format(gap) + (original ? ` (${number.format(100 * gap / original)}%)` : "");
  $("hours").className = planned < original ? "saved" : "";
  $("empty").hidden = count > 0;
}

function knownToBrowser(zone) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: zone }));
  } catch {
    return false;
  }
}

const zoneOptions = (label, zones) => html("optgroup", { label }, ...zones.map(zone => new Option(zone)));
$("zone").append(
  zoneOptions("Suggested", [...new Set([...plan.zones, Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC"])].filter(knownToBrowser)),
  zoneOptions("All", Intl.supportedValuesOf("timeZone")));
$("span").append(new Option("Whole plan", 0), ...[["Four weeks", 4 * WEEK], ["Week", WEEK], ["Day", DAY]]
  .filter(([, length]) => length < plan.until - plan.from).map(([label, length]) => new Option(label, length)));

$("search").oninput = filter;
$("zone").onchange = setZone;
$("span").onchange = () => show();
$("earlier").onclick = () => show(view.from - $("span").value + 2 * HOUR);
$("later").onclick = () => show(view.until);
$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};
onkeydown = event => {
  if (event.key !== "/" || event.target === $("search")) return;
  event.preventDefault();
  $("search").focus();
};
onbeforeprint = () => cards.forEach(card => card.node.hidden || card.draw());

for (const node of cards.keys()) {
  $("targets").append(node);
  observer.observe(node);
}
filter();
setZone();
new ResizeObserver(() => view.width !== $("targets").clientWidth - 34 && show()).observe($("targets"));
