const SPANS = { weeks: ["Four weeks", 4 * WEEK], week: ["Week", WEEK], day: ["Day", DAY] };
// BATCH is how many more cards are added whenever the reader nears the last.
const BATCH = 30;

// namespaces are by name. range is the time that their plans cover, and view is what every chart shares.
const namespaces = new Map(), range = {}, view = { limit: BATCH };

// choice is what the reader chose, and is kept in the URL. Its day is a wall time, and so the same date in any zone.
let choice = {};

function readURL() {
  const { day, ...rest } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  choice = { ...rest, day: Date.parse(day) / 1000 || undefined };
}

function choose(changes) {
  Object.assign(choice, changes);
  if ("search" in changes || "namespace" in changes) view.limit = BATCH;
  const written = { ...choice, day: choice.span && choice.day && dateOf(choice.day).toISOString().slice(0, 10) };
  history.replaceState(null, "", "#" + new URLSearchParams(Object.entries(written).filter(([, value]) => value)));
  show();
}

function knownToBrowser(zone) {
  try {
    return Boolean(zone && new Intl.DateTimeFormat("en", { timeZone: zone }));
  } catch {
    return false;
  }
}

// start offers the choices that suit a plan, the first zone by default.
function start(from, until, zones) {
  Object.assign(range, { from, until });
  const suggested = [...new Set([...zones, Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC", choice.zone])].filter(knownToBrowser);
  const options = (label, zones) => html("optgroup", { label }, ...zones.map(zone => new Option(zone)));
  $("zone").replaceChildren(options("Suggested", suggested), options("All", Intl.supportedValuesOf("timeZone")));
  $("span").replaceChildren(new Option("Whole plan", ""),
    ...Object.entries(SPANS).filter(([, [, length]]) => length < until - from).map(([value, [label]]) => new Option(label, value)));
  Object.assign(view, { defaultZone: suggested[0], clock: undefined });
}

// show brings the whole page up to date with the plans and the choice.
function show() {
  if (!range.until) return;
  setTime();
  const all = [...namespaces.values()].sort((a, b) => a.name < b.name ? -1 : 1);
  const words = (choice.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const matching = all.filter(namespace => !choice.namespace || namespace.name === choice.namespace)
    .map(namespace => [namespace, namespace.cards.filter(card => words.every(word => card.matches(word, namespaces.has(word))))])
    .filter(([namespace, cards]) => cards.length || namespace.notices.length && !words.length);
  let room = view.limit;
  setChildren($("targets"), matching.flatMap(([namespace, cards]) => {
    const shown = cards.slice(0, room);
    if (!room) return [];
    room -= shown.length;
    return [namespace.show(cards, shown)];
  }));
  if (Card.pointed && !Card.pointed.node.isConnected) Card.pointed.leave();
  near.forEach(card => card.draw());
  $("empty").hidden = matching.length > 0;
  $("more").hidden = room > 0;
  showChoice(all);
  showTotals(matching.flatMap(([, cards]) => cards), all.reduce((sum, namespace) => sum + namespace.cards.length, 0));
}

function setTime() {
  const zone = knownToBrowser(choice.zone) ? choice.zone : view.defaultZone;
  if (view.clock?.zone !== zone) view.clock = new Clock(zone, range.from, range.until);
  const { clock } = view, span = Object.hasOwn(SPANS, choice.span) ? SPANS[choice.span][1] : 0;
  view.day = Math.min(Math.max(choice.day ?? 0, clock.midnight(range.from)), clock.midnight(range.until - 1));
  view.span = span;
  view.from = span ? Math.max(range.from, clock.instant(view.day)) : range.from;
  view.until = span ? Math.min(range.until, clock.instant(view.day + span)) : range.until;
  view.width = $("targets").clientWidth - 26;
  view.narrow = view.width < 600;
  view.left = view.narrow ? 0 : 132;
  view.ticks = clock.ticks(view.from, view.until, view.width - view.left);
  view.weekends = view.until - view.from < 100 * DAY ? clock.weekends(view.from, view.until) : [];
  view.version = {};
}

function showChoice(all) {
  const { clock } = view, names = ["", ...all.map(namespace => namespace.name).filter(Boolean)];
  if (choice.namespace && !names.includes(choice.namespace)) names.push(choice.namespace);
  if (String([...$("namespace").options].map(option => option.value)) !== String(names)) {
    $("namespace").replaceChildren(...names.map(name => new Option(name || "All namespaces", name)));
  }
  for (const [id, value] of Object.entries({ search: choice.search, namespace: choice.namespace, span: view.span && choice.span, zone: clock.zone })) {
    if ($(id).value !== (value || "")) $(id).value = value || "";
  }
  const [first, last] = [view.from, view.until - 1].map(t => clock.formatDay(t));
  $("shown").textContent = !view.span ? "" : first === last ? first : `${first} to ${last}`;
  $("range").textContent = `${clock.format(range.from, true)} to ${clock.format(range.until, true)}, ${clock.zone}`;
  $("earlier").disabled = view.from <= range.from;
  $("later").disabled = view.until >= range.until;
  document.documentElement.dataset.theme = choice.theme ?? "";
}

function showTotals(cards, of) {
  const sum = value => cards.reduce((total, card) => total + (value(card) ?? 0), 0);
  const [planned, original] = [0, 1].map(i => sum(card => card.target.hours?.[i])), gap = original - planned, saved = sumSavings(cards) ?? {};
  const total = (label, text, kind = "") => html("div", {}, html("dt", {}, label), html("dd", { class: kind }, text));
  const change = (noun, n, format, more = "") => n && total(`${noun} ${n > 0 ? "saved" : "added"}`, format(Math.abs(n)) + more, n > 0 ? "saved" : "");
  $("totals").replaceChildren(...[
    total("Targets", number.format(cards.length) + (cards.length < of ? ` of ${number.format(of)}` : "")),
    total("Changes", number.format(sum(card => card.changes))),
    change("Replica-hours", gap, number.format, original ? ` (${number.format(100 * Math.abs(gap) / original)}%)` : ""),
    change("Core-hours", saved.cpuHours, amount), change("GiB-hours", saved.memoryGiBHours, amount), change("GPU-hours", saved.gpuHours, amount),
    saved.money && total(`Worth, if nodes ${saved.money > 0 ? "go" : "come"}`, money.format(Math.abs(saved.money)), saved.money > 0 ? "saved" : ""),
  ].filter(Boolean));
}

function showMore(more = BATCH) {
  view.limit += more;
  show();
}

for (const id of ["namespace", "zone"]) $(id).onchange = () => choose({ [id]: $(id).value, day: view.day });
$("search").oninput = () => choose({ search: $("search").value });
$("span").onchange = () => choose({ span: $("span").value, day: view.day });
$("earlier").onclick = () => choose({ day: view.day - view.span });
$("later").onclick = () => choose({ day: view.day + view.span });
$("more").onclick = () => showMore();
$("theme").onclick = () => choose({ theme: (choice.theme ? choice.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark" });
onhashchange = () => {
  readURL();
  show();
};
onkeydown = event => {
  if (event.key !== "/" || event.target === $("search")) return;
  event.preventDefault();
  $("search").focus();
};
onbeforeprint = () => {
  showMore(Infinity);
  for (const node of document.querySelectorAll("article")) node.card.draw();
};
new IntersectionObserver(entries => entries.at(-1).isIntersecting && showMore(), { rootMargin: "1200px" }).observe($("more"));
new ResizeObserver(() => view.width !== $("targets").clientWidth - 26 && show()).observe($("targets"));
readURL();
