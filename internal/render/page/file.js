// The page as a file has its whole plan within it.
const plan = JSON.parse($("plan").textContent);
for (const [name, targets] of Map.groupBy(plan.targets, target => target.namespace)) namespaces.set(name, new Namespace(name).update(targets, plan));
view.now = plan.now;
start(plan.from, plan.until, plan.zones);
show();
