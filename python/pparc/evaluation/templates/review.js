// Accepting and rejecting suggestions. The verdicts outlast a reload where the browser allows it.
const suggestions = new Map(diagrams.map(d => [d, JSON.parse(d.dataset.suggestion)]));
const storageKey = d => `pparc audit ${d.dataset.suggestion}`;
const visible = () => diagrams.filter(d => !d.hidden);
const withVerdict = verdict => diagrams.filter(d => d.dataset.verdict === verdict);
let current;

function select(diagram) {
  if (!diagram) return;
  current?.classList.remove("current");
  current = diagram;
  current.classList.add("current");
  current.focus({ preventScroll: true });
  current.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const shown = visible();
  select(shown[shown.indexOf(current) + by]);
}

function record(diagram, verdict) {
  diagram.dataset.verdict = diagram.querySelector(".verdict").textContent = verdict;
  try {
    if (verdict) localStorage.setItem(storageKey(diagram), verdict);
    else localStorage.removeItem(storageKey(diagram));
  } catch {} // A notebook's frame has no storage.
}

function judge(chosen, verdict) {
  for (const diagram of chosen) record(diagram, verdict);
  document.getElementById("verdicts").textContent =
    `${withVerdict("accepted").length} accepted, ${withVerdict("rejected").length} rejected`;
}

function judgeOne(verdict) {
  if (!current || current.hidden) return;
  judge([current], verdict);
  if (verdict) step(1);
}

function judgePattern(verdict) {
  const alike = d => d.dataset.pattern === current?.dataset.pattern && !d.dataset.verdict;
  judge(visible().filter(alike), verdict);
}

function save() {
  const rows = withVerdict("accepted").map(d => JSON.stringify(suggestions.get(d)));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`[\n${rows.join(",\n")}\n]\n`], { type: "application/json" }));
  link.download = "accepted.json";
  link.click();
}

const actions = {
  j: () => step(1),
  k: () => step(-1),
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  a: () => judgeOne("accepted"),
  r: () => judgeOne("rejected"),
  u: () => judgeOne(""),
  A: () => judgePattern("accepted"),
  R: () => judgePattern("rejected"),
  s: save,
};

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  // Shift, not Caps Lock, judges a whole pattern.
  const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const action = actions[event.key.length === 1 ? letter : event.key];
  if (action) event.preventDefault(), action();
});
document.addEventListener("click", event => {
  const key = event.target.closest("button")?.dataset.key;
  if (key) actions[key]();
  else select(event.target.closest(".diagram"));
});
document.addEventListener("change", () => select(visible()[0]));

try {
  for (const diagram of diagrams) record(diagram, localStorage.getItem(storageKey(diagram)) ?? "");
} catch {}
judge([], "");
select(diagrams.find(d => !d.dataset.verdict) ?? diagrams[0]);
