// Accepting and rejecting suggestions. The verdicts outlast a reload where the browser allows it.
const suggestions = new Map(diagrams.map(d => [d, JSON.parse(d.dataset.suggestion)]));
const storageKey = d => `pparc audit ${d.dataset.suggestion}`;
const visible = () => diagrams.filter(d => !d.hidden);
const withVerdict = verdict => diagrams.filter(d => d.dataset.verdict === verdict);
const wordAt = (diagram, position) => diagram.querySelector(`.token[data-choice="${Number(position)}"]`);
const arcOf = row => JSON.stringify([row.sent_id || row.text, row.position, row.head].map(String));
const picker = document.getElementById("review");
// Rejections of PPs that are not on this page
const inherited = new Map(JSON.parse(picker.dataset.rejected).map(row => [arcOf(row), row]));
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

// A judgement is a verdict or, if the reviewer has chosen a head, its position.
function record(diagram, judgement) {
  const { head, proposed } = suggestions.get(diagram);
  judgement = { [head]: "rejected", [proposed]: "accepted" }[judgement] ?? judgement;
  const other = Number(judgement) ? wordAt(diagram, judgement) : null;
  if (Number(judgement) && !other) return;
  const verdict = other ? "accepted" : judgement;
  const chosen = other ? judgement : verdict === "accepted" && proposed;
  diagram.dataset.verdict = verdict;
  diagram.querySelector(".verdict").textContent = other ? `accepted, under “${other.textContent}”` : verdict;
  if (other) diagram.dataset.otherHead = judgement;
  else delete diagram.dataset.otherHead;
  for (const word of diagram.querySelectorAll("[data-choice]")) {
    word.classList.toggle("chosen", word.dataset.choice === String(chosen));
  }
  try {
    if (judgement) localStorage.setItem(storageKey(diagram), judgement);
    else localStorage.removeItem(storageKey(diagram));
  } catch {} // A notebook's frame has no storage.
}

function judge(chosen, judgement) {
  for (const diagram of chosen) record(diagram, judgement);
  document.getElementById("verdicts").textContent =
    `${withVerdict("accepted").length} accepted, ${withVerdict("rejected").length} rejected`;
}

function stepHead(by) {
  if (!current || current.hidden) return;
  const { head, proposed } = suggestions.get(current);
  const from = current.dataset.otherHead ?? (current.dataset.verdict === "rejected" ? head : proposed);
  const choices = [...current.querySelectorAll(".token[data-choice]")].map(word => word.dataset.choice);
  const beyond = choices.filter(choice => (choice - from) * by > 0);
  if (beyond.length) judge([current], beyond.at(by > 0 ? 0 : -1));
}

function judgeOne(verdict) {
  if (!current || current.hidden) return;
  judge([current], verdict === "accepted" ? (current.dataset.otherHead ?? verdict) : verdict);
  if (verdict) step(1);
}

function judgePattern(verdict) {
  const alike = d => d.dataset.pattern === current?.dataset.pattern && !d.dataset.verdict;
  judge(visible().filter(alike), verdict);
}

function judgedRow(diagram) {
  const { verdict, otherHead } = diagram.dataset;
  const row = { ...suggestions.get(diagram), verdict };
  if (!otherHead) return row;
  const word = wordAt(diagram, otherHead).textContent;
  return { ...row, proposed: Number(otherHead), proposed_word: word, relation: "", probability: null, other_lines: [] };
}

async function openReview(file) {
  const byArc = new Map(diagrams.map(d => [arcOf(suggestions.get(d)), d]));
  try {
    for (const row of JSON.parse(await file.text())) {
      const diagram = byArc.get(arcOf(row));
      const judgement = { accepted: row.proposed, rejected: "rejected" }[row.verdict ?? "accepted"];
      if (diagram && judgement) record(diagram, judgement);
      else if (judgement === "rejected") inherited.set(arcOf(row), row);
    }
    judge([], "");
  } catch {
    document.getElementById("verdicts").textContent = `${file.name} is no saved review`;
  }
  picker.value = "";
}

function save() {
  const judged = diagrams.filter(d => d.dataset.verdict).map(judgedRow);
  const rows = [...judged, ...inherited.values()].map(row => JSON.stringify(row));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`[\n${rows.join(",\n")}\n]\n`], { type: "application/json" }));
  link.download = "review.json";
  link.click();
}

const actions = {
  j: () => step(1),
  k: () => step(-1),
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  h: () => stepHead(-1),
  l: () => stepHead(1),
  a: () => judgeOne("accepted"),
  r: () => judgeOne("rejected"),
  u: () => judgeOne(""),
  A: () => judgePattern("accepted"),
  R: () => judgePattern("rejected"),
  s: save,
  o: () => picker.click(),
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
  const choice = event.target.closest("[data-choice]")?.dataset.choice;
  if (choice) judge([current], choice);
});
picker.addEventListener("change", () => openReview(picker.files[0]));
document.addEventListener("change", () => select(visible()[0]));

try {
  for (const diagram of diagrams) record(diagram, localStorage.getItem(storageKey(diagram)) ?? "");
} catch {}
judge([], "");
select(diagrams.find(d => !d.dataset.verdict) ?? diagrams[0]);
