// sumSavings returns null if no card's are known.
function sumSavings(cards) {
  const known = cards.map(card => card.target.savings).filter(Boolean), sum = key => known.reduce((total, s) => total + s[key], 0);
  return known.length ? { cpuHours: sum("cpuHours"), memoryGiBHours: sum("memoryGiBHours"), gpuHours: sum("gpuHours"), money: sum("money") } : null;
}

// Namespace is the cards of one namespace, or of the cluster scope, under a heading.
class Namespace {
  constructor(name) {
    Object.assign(this, { name, cards: [], notices: [] });
  }

  // update keeps the card of each target that is still there, and so the focus.
  update(targets, plan) {
    const before = new Map(this.cards.map(card => [card.name, card]));
    this.cards = targets.map(target => {
      const name = `${target.kind}/${target.name}`, card = before.get(name) ?? new Card();
      before.delete(name);
      return card.update(target, plan);
    });
    for (const gone of before.values()) {
      gone.leave();
      near.delete(gone);
      if (gone.node) nearScreen.unobserve(gone.node);
    }
    this.pause = Object.hasOwn(plan.pauses, this.name) ? plan.pauses[this.name] : undefined;
    this.plan = plan;
    return this;
  }

  // show returns its node, with some of the cards that match.
  show(matching, shown) {
    this.node ??= html("section", { "aria-label": this.name || "The cluster" });
    this.title ??= html("div", { class: "title" });
    this.heading ??= html("div", { class: "namespace" });
    const saved = sumSavings(matching)?.money, facts = [count(matching.length, "target")];
    if (saved) facts.push(`${saved > 0 ? "frees" : "adds"} requests worth ${money.format(Math.abs(saved))}`);
    this.title.replaceChildren(html("h2", {}, this.name || "The cluster"), html("span", { class: "soft" }, facts.join(" · ")));
    setChildren(this.heading, [this.title, this.controls?.show()].filter(Boolean));
    const notices = [this.describePause(), ...this.notices].filter(Boolean).map(text => html("p", { class: "notice" }, text));
    setChildren(this.node, [this.heading, ...notices, ...shown.map(card => card.show())]);
    return this.node;
  }

  describePause() {
    if (!this.pause) return "";
    const { id, author, until, reason } = this.pause;
    return `Paused ${until ? "until " + view.clock.format(until) : "until it is resumed"}${author ? ", by " + author : ""} (${id})${reason ? ": " + reason : ""}. ` +
      "Every target stays as it is.";
  }
}
