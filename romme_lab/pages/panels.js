// The moves, the score sheet and the review. On a phone they open over the table.

const isNarrow = () => matchMedia("(max-width: 900px)").matches;

function openPanel(name) {
  for (const tab of byId("tabs").children) {
    tab.setAttribute("aria-expanded", tab.dataset.panel === name);
    byId(tab.dataset.panel).hidden = tab.dataset.panel !== name;
  }
  document.querySelector("aside").hidden = !name;
}

const uncoverTable = () => isNarrow() && openPanel(null);

for (const tab of byId("tabs").children) {
  tab.onclick = () => openPanel(isNarrow() && !byId(tab.dataset.panel).hidden ? null : tab.dataset.panel);
}
const openFirstPanel = () => openPanel(isNarrow() ? null : "moves");
matchMedia("(max-width: 900px)").onchange = openFirstPanel;
openFirstPanel();

const smallMelds = (melds) => make("div", "small", ...melds.map((meld) => fan("", meld.split(" ").map(card))));
const labelled = (label, content) => [make("dt", "", label), make("dd", "", content)];

function beforeAndAfter({ before, after }) {
  return make("dl", "rebuilt", ...labelled(tr("before"), smallMelds(before)), ...labelled(tr("after"), smallMelds(after)));
}

// One line for each player's run of moves, the newest first. `goTo` is given its first move.
function drawLog(moves, goTo) {
  const lines = [];
  for (const move of moves.filter(({ words }) => words.length)) {
    const last = lines.at(-1)?.[0];
    if (last?.mover !== move.mover || last.turn !== move.turn) lines.push([]);
    lines.at(-1).push(move);
  }
  const items = lines.map((line) => {
    const text = [make("b", "", `${line[0].name}: `), steps(line.flatMap(({ words }) => words))];
    const tables = line.filter(({ rebuilt }) => rebuilt).map(({ rebuilt }) => beforeAndAfter(rebuilt));
    return make("li", "", goTo ? button("", () => goTo(line[0]), ...text) : make("p", "", ...text), ...tables);
  });
  fill(byId("log"), ...items.reverse());
}

function working({ ending, players }) {
  const rows = players.map(({ name, cards, terms, score }) =>
    make(
      "div",
      "working",
      make("p", "sum", make("b", "", name), make("b", "", withMinus(score))),
      cards.length > 0 && make("p", "", sentence(cards.join(" "))),
      ...terms.map(([label, figure]) => make("p", "term", make("span", "", label), make("span", "", figure))),
    ),
  );
  return [make("h3", "", ending), ...rows];
}

// Copies of a player differ only in their numbers, so those must not be cut off.
function columnHead(name) {
  const [, stem, number] = name.match(/^(.*?)(?: (\d+))?$/s);
  return Object.assign(make("th", "", make("span", "", stem), number && make("span", "", number)), { title: name });
}

// The working of the last round. In a match, a click on any round's number shows its own.
function drawSheet({ names, goal, rounds }, chosen = rounds.length - 1) {
  const cells = (tag, className, values) => values.map((value) => make(tag, className, withMinus(value ?? "·")));
  const rows = rounds.map(({ scores }, number) => {
    const choose = button("", () => drawSheet({ names, goal, rounds }, number), number + 1);
    return make("tr", number === chosen ? "chosen" : "", make("th", "", choose), ...cells("td", "", scores));
  });
  const totals = rounds.at(-1)?.totals ?? names.map(() => 0);
  const table = make(
    "table",
    "",
    make("caption", "", goal),
    make("tr", "", make("th", "", tr("round")), ...names.map(columnHead)),
    ...rows,
    make("tr", "", make("th", "", tr("total")), ...cells("td", "total", totals)),
  );
  const waiting = !rounds.length && make("p", "quiet", tr("The round is scored when it ends."));
  fill(byId("scores"), goal && table, ...(rounds.length ? working(rounds[chosen]) : [waiting]));
}

const reasonsOf = (reasons) => make("span", "reasons", ...reasons.map(sentence));
const figures = (...content) => make("details", "quiet", make("summary", "", tr("Figures")), ...content);

function costlyTurn(turn, goTo) {
  const title = [`${turn.title}, ${turn.name}: `, make("b", "", turn.verdict)];
  const facts = [
    labelled(tr("hand"), sentence(turn.hand.join(" "))),
    turn.table.length ? labelled(tr("table"), smallMelds(turn.table)) : [],
    turn.top.length ? labelled(tr("pile"), token(turn.top[0])) : [],
    labelled(tr("played"), make("div", "", steps(turn.played), reasonsOf(turn.played_reasons))),
    labelled(tr("better"), make("div", "", make("span", "better", steps(turn.better)), reasonsOf(turn.reasons))),
  ];
  const heading = make("h3", "", ...(goTo ? [button("", () => goTo(turn), ...title)] : title));
  return make("article", "", heading, make("dl", "", ...facts.flat()), figures(make("p", "", turn.loss)));
}

// Of a review in words, the turns and results for which `isWanted` holds.
function drawReview({ turns, none, columns, results, method }, isWanted, goTo) {
  const splits = results.filter(isWanted).map(({ name, figures: [margin, ...parts] }) =>
    make(
      "div",
      "working",
      make("p", "sum", make("b", "", name), make("b", "", `${columns[0]} ${margin}`)),
      ...parts.map((part, at) => make("p", "term", make("span", "", columns[at + 1]), make("span", "", part))),
    ),
  );
  const costly = turns.filter(isWanted).map((turn) => costlyTurn(turn, goTo));
  const split = splits.length > 0 && make("details", "", make("summary", "", tr("Luck or play?")), ...splits, make("p", "quiet", method));
  fill(byId("findings"), ...costly, !costly.length && make("h3", "", none), split);
}
