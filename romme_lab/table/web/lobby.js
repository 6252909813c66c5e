// The form for a new game. lobby.py says what it offers.

const DEFAULT_LEVEL = "level-2";

let offered = null;

function offer(select, pairs, chosen) {
  fill(select, ...pairs.map(([value, label]) => new Option(label, value, false, value === chosen)));
  return select;
}

const chosenRuleset = () => offered.rulesets[byId("ruleset").selectedIndex];
const chosenLevels = () => [...byId("opponents").querySelectorAll("select")].map(({ value }) => value);

function drawRuleset() {
  const { opponents, houseRules } = chosenRuleset();
  offer(byId("opponent-count"), opponents.map((count) => [count, count]), chosenLevels().length);
  const rows = houseRules.map(({ label, values, value }) => make("label", "", label, offer(make("select", ""), values, value)));
  fill(byId("house-rules"), ...rows);
  drawOpponents();
}

function drawOpponents() {
  const levels = chosenLevels();
  const rows = Array.from({ length: Number(byId("opponent-count").value) }, (_, at) => {
    const level = offer(make("select", ""), offered.levels, levels[at] ?? levels.at(-1) ?? DEFAULT_LEVEL);
    return make("label", "", tr("Opponent {number}", { number: at + 1 }), level);
  });
  fill(byId("opponents"), ...rows);
}

// The page of the new game or language replaces this one.
async function request(path, body) {
  const { refusal } = (await ask(path, body)) ?? { refusal: LOST };
  if (!refusal) return location.reload();
  sessionStorage.removeItem("lobby");
  fill(byId("lobby-refusal"), refusal);
}

async function openLobby() {
  offered = await ask("/choices", {});
  if (!offered) return;
  offer(byId("ruleset"), offered.rulesets.map(({ name, title }) => [name, title]), offered.present);
  drawRuleset();
  const saved = offered.saved.map(({ file, label }) => button("action", () => request("/resume", { file }), make("b", "", `${file}: `), label));
  fill(byId("saved"), saved.length > 0 && make("h2", "", tr("Go on with a saved game")), ...saved);
  fill(byId("lobby-refusal"));
  byId("lobby").showModal();
}

byId("new-form").onsubmit = (event) => {
  event.preventDefault();
  const { name, houseRules } = chosenRuleset();
  const selects = byId("house-rules").querySelectorAll("select");
  const options = Object.fromEntries(houseRules.map(({ option, values }, at) => [option, values[selects[at].selectedIndex][0]]));
  request("/new", { rules: name, options, opponents: chosenLevels(), episode: byId("episode").value });
};
byId("language").onchange = ({ target }) => {
  sessionStorage.setItem("lobby", "open");
  request("/language", { language: target.value });
};
byId("ruleset").onchange = drawRuleset;
byId("opponent-count").onchange = drawOpponents;
byId("new-game").onclick = openLobby;
byId("close-lobby").onclick = () => byId("lobby").close();
if (sessionStorage.getItem("lobby")) {
  sessionStorage.removeItem("lobby");
  openLobby();
}
