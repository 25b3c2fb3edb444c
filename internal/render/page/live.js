// The live page asks its server which namespaces have changed, and then for their plans.
const POLL_MILLISECONDS = 2000, NAMESPACES_AT_ONCE = 50, WAKE_HOURS = [1, 2, 4, 8, 24];

// ask gets JSON, or posts it. Once the sign-in has expired, loading the page again renews it.
async function ask(path, body) {
  const response = await fetch("api/" + path, body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}

// Controls wake a namespace, and extend or end the wake that lasts longest.
class Controls {
  constructor(namespace) {
    const button = (label, action) => Object.assign(html("button", { "aria-label": `${label}: ${namespace.name}` }, label), { onclick: () => this.act(action) });
    this.namespace = namespace;
    this.state = html("span", { role: "status" });
    this.hours = html("select", { "aria-label": `Hours for ${namespace.name}` }, ...WAKE_HOURS.map(n => new Option(count(n, "hour"), n, n === 2, n === 2)));
    Object.assign(this, { wake: button("Wake", "wake"), extend: button("Extend", "extend"), end: button("End", "end") });
    this.node = html("div", { class: "controls", "aria-busy": false }, this.state, this.hours, this.wake, this.extend, this.end);
  }

  get wakes() { return this.namespace.wakes.filter(wake => wake.from <= view.now + 5 && !(wake.until <= view.now)); }

  show() {
    const { mayWake, pause } = this.namespace, last = this.wakes.at(-1), focused = document.activeElement;
    if (last?.name !== this.lastName) [this.lastName, this.failure] = [last?.name, undefined];
    this.state.className = this.failure ? "notice" : "soft";
    this.state.textContent = this.failure ?? (last ? `Woken${last.author ? " by " + last.author : ""}${last.until ? " until " + view.clock.format(last.until) : ""}` : "");
    this.wake.hidden = !mayWake || Boolean(last || pause);
    this.extend.hidden = !mayWake || !last?.until;
    this.end.hidden = !mayWake || !last;
    this.hours.hidden = this.wake.hidden && this.extend.hidden;
    if (this.node.contains(focused) && focused.hidden) this.node.querySelector("button:not([hidden])")?.focus();
    return this.node;
  }

  async act(action) {
    if (this.node.ariaBusy === "true") return;
    const request = { namespace: this.namespace.name, hours: Number(this.hours.value) }, { wakes } = this;
    const names = { wake: [undefined], extend: [wakes.at(-1)?.name], end: wakes.map(wake => wake.name) }[action];
    [this.node.ariaBusy, this.failure] = [true, undefined];
    try {
      await Promise.all(names.map(name => ask(action, { ...request, name })));
      await new Promise(resolve => setTimeout(resolve, 300)); // for the server's watch
      await refresh();
    } catch (error) {
      this.failure = error.message;
    }
    this.node.ariaBusy = false;
    show();
  }
}

async function refresh() {
  const index = await ask("index"), listed = new Map(index.namespaces.map(entry => [entry.name, entry]));
  const outdated = index.namespaces.filter(entry => namespaces.get(entry.name)?.version !== entry.version), batches = [];
  while (outdated.length) batches.push(ask("plans?" + new URLSearchParams(outdated.splice(0, NAMESPACES_AT_ONCE).map(entry => ["namespace", entry.name]))));
  const plans = (await Promise.all(batches)).flat();
  let changed = plans.length > 0 || Math.floor(index.now / 60) !== Math.floor(view.now / 60);
  for (const { name, plan, ...rest } of plans) {
    const namespace = namespaces.get(name) ?? new Namespace(name);
    if (name) namespace.controls ??= new Controls(namespace);
    namespaces.set(name, Object.assign(namespace.update(plan.targets, plan), rest));
  }
  for (const [name, namespace] of namespaces) {
    changed ||= namespace.mayWake !== listed.get(name)?.mayWake;
    if (listed.has(name)) namespace.mayWake = listed.get(name).mayWake; else namespaces.delete(namespace.update([], namespace.plan).name);
  }
  view.now = index.now;
  $("viewer").textContent = index.viewer;
  $("empty").textContent = listed.size ? "No target matches." : "Nothing that you may see is scheduled.";
  if (range.from !== index.from) start(index.from, index.until, [Intl.DateTimeFormat().resolvedOptions().timeZone, ...plans.flatMap(({ plan }) => plan.zones)]);
  if (changed) show();
}

async function poll() {
  try {
    if (!document.hidden || !range.until) await refresh();
    $("outdated").hidden = true;
  } catch (error) {
    Object.assign($("outdated"), { hidden: false, textContent: `This page may be out of date, and keeps trying: ${error.message}` });
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

poll();
