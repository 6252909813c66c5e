// Draws the steps that steps.py lists. Text only ever enters the page as text nodes.
"use strict";

const SUITS = { C: "clubs", S: "spades", H: "hearts", D: "diamonds" };
const CARD = /^(\*?)(10|[2-9AJQK])?([CSHD])?$/;
const PILE_SHOWN = 6;
const LONGEST_ROW = 16;

const byId = (id) => document.getElementById(id);
const game = JSON.parse(byId("game").textContent);
const steps = game.rounds.flatMap((round, number) => round.steps.map((step) => ({ ...step, number })));
let at = 0;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function shape(name, className = "") {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("class", className);
  svg.appendChild(document.createElementNS(space, "use")).setAttribute("href", `#${name}`);
  return svg;
}

// A word is a card such as 7H, or a joker such as *, *7 or *7H.
function describe(element, word) {
  const [, joker, rank, suit] = word.match(CARD);
  const face = [rank, SUITS[suit]].filter(Boolean).join(" of ");
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", joker ? `joker${face && " as "}${face}` : face);
  element.classList.toggle("red", suit === "H" || suit === "D");
  element.classList.toggle("joker", Boolean(joker));
  element.dataset.card = word;
  return element;
}

function card(word) {
  const [, joker, rank, suit] = word.match(CARD);
  const index = make("span", "index", rank, suit && shape(suit), !rank && shape("joker", "star"));
  return describe(make("span", "card", index, shape(joker ? "joker" : suit, "pip")), word);
}

const faceDown = () => make("span", "card back");

// Moves in words, with each card as a small token.
function sentence(text) {
  const parts = text.split(" ").flatMap((word) => {
    const [found, joker, rank, suit] = word.match(CARD) ?? [];
    if (!found) return [word, " "];
    const token = make("span", "token", joker && shape("joker", "star"), rank, suit && shape(suit));
    return [describe(token, word), " "];
  });
  return make("span", "", ...parts);
}

function fan(className, cards) {
  const row = make("div", `fan ${className}`, ...cards);
  row.style.setProperty("--gaps", Math.max(cards.length - 1, 1));
  return row;
}

// Gives a class to one card for each of the words.
function flag(cards, words, className) {
  for (const word of words) {
    const free = (one) => one.dataset.card === word && !one.classList.contains(className);
    cards.findLast(free)?.classList.add(className);
  }
}

const roundOf = (step) => game.rounds[step.number];
const nameOf = (step, seat) => game.players[roundOf(step).seating[seat]];
const viewer = () => (byId("view").value === "" ? null : Number(byId("view").value));
const viewerSeat = (step) => roundOf(step).seating.indexOf(viewer()); // -1 if none
const sees = (step, seat) => viewer() === null || viewerSeat(step) === seat;
const isScored = (step) => Boolean(step.ending && roundOf(step).scores);
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(1)}`;

// Another player's marks are hidden, so they make no step of a seat's view.
const isShown = (step) => !step.isMark || sees(step, step.mover);

function handOf(step, seat) {
  const hand = step.hands[seat];
  if (!sees(step, seat) && !isScored(step)) {
    const known = step.known[viewerSeat(step)]?.[seat] ?? [];
    return [...Array.from({ length: hand.length - known.length }, faceDown), ...known.map(card)];
  }
  const cards = hand.map(card);
  flag(cards, step.gained[seat], "new");
  if (seat === step.mover && !step.ending) flag(cards, step.played, "marked");
  return cards;
}

function player(step, seat) {
  const size = step.hands[seat].length;
  const plate = make(
    "div",
    "plate",
    make("b", "", nameOf(step, seat)),
    make("span", "", `${size} card${size === 1 ? "" : "s"}`),
    step.opened[seat] && make("span", "badge", "opened"),
  );
  const isMoving = seat === step.mover && !isScored(step);
  const hand = fan(size > LONGEST_ROW ? "hand long" : "hand", handOf(step, seat));
  const box = make("div", isMoving ? "player moving" : "player", plate, hand);
  box.dataset.seat = seat;
  return box;
}

function drawTable(step) {
  const { seating } = roundOf(step);
  const own = Math.max(seating.indexOf(viewer() ?? 0), 0);
  const others = seating.slice(1).map((_, offset) => (own + 1 + offset) % seating.length);
  byId("others").replaceChildren(...others.map((seat) => player(step, seat)));
  byId("own").replaceChildren(player(step, own));

  const pile = game.takesWholePile ? step.pile : step.pile.slice(-PILE_SHOWN);
  const stack = (className, cards, label) => make("figure", "", fan(className, cards), make("figcaption", "", label));
  byId("stacks").replaceChildren(
    stack("stock", Array.from({ length: Math.min(step.stock, 4) }, faceDown), `stock ${step.stock}`),
    stack(pile.length > PILE_SHOWN ? "pile long" : "pile", pile.map(card), `pile ${step.pile.length}`),
  );
  byId("melds").replaceChildren(
    ...step.table.map((meld, index) =>
      stack(step.changed[index] ? "meld new" : "meld", meld.map(card), nameOf(step, step.owners[index])),
    ),
  );
}

function thought(step) {
  const rows = step.thought.chances.map(([action, chance]) => {
    const bar = make("span", "bar");
    bar.style.width = `${100 * chance}%`;
    const share = make("span", "share", `${(100 * chance).toFixed(1)} %`);
    return make("li", action === step.action ? "chosen" : "", bar, sentence(action), share);
  });
  return [
    make("ul", "chances", ...rows),
    make("p", "value", "The agent expects ", make("b", "", signed(step.thought.value))),
  ];
}

function drawDecision(step) {
  const turn = `${game.isMatch ? `Round ${step.number + 1}, t` : "T"}urn ${step.turn + 1}`;
  if (step.ending) {
    const isLast = step === steps.at(-1) && game.winners.length;
    const winners = game.winners.map((one) => game.players[one]).join(" and ");
    byId("decision").replaceChildren(
      make("h2", "", isScored(step) ? "End of the round" : turn),
      make("p", "move", step.ending),
      make("p", "", isLast ? `The match goes to ${winners}` : ""),
    );
    return;
  }
  const words = step.isMark ? [step.action] : step.words;
  byId("decision").replaceChildren(
    make("h2", "", `${turn}, next move`),
    make("p", "move", make("b", "", `${nameOf(step, step.mover)}: `), sentence(words.join(" · "))),
    ...(step.thought && sees(step, step.mover) ? thought(step) : []),
  );
}

function drawScores(step) {
  const scored = game.rounds.slice(0, step.number + isScored(step));
  const scoreOf = (round, one) => round.scores[round.seating.indexOf(one)] ?? 0;
  const rows = game.players.map((name, one) => {
    const total = scored.reduce((sum, round) => sum + scoreOf(round, one), 0);
    const last = game.isMatch && scored.length && make("td", "", scoreOf(scored.at(-1), one));
    return make("tr", "", make("th", "", name), last || "", make("td", "total", total));
  });
  byId("scores").hidden = !scored.length;
  byId("scores").replaceChildren(
    make("h2", "", game.isMatch ? "Last round and total" : "Scores"),
    make("table", "", ...rows),
  );
}

// One line for each player's run of steps, the newest first. Moves to come are left out.
function drawLog(step) {
  const lines = [];
  for (let index = steps.findIndex((one) => one.number === step.number); index < at; index++) {
    const { mover, words } = steps[index];
    if (lines.at(-1)?.mover !== mover) lines.push({ mover, index, words: [] });
    lines.at(-1).words.push(...words);
  }
  const items = lines.filter((line) => line.words.length).map(({ mover, index, words }) => {
    const button = make("button", "", make("b", "", `${nameOf(step, mover)}: `), sentence(words.join(" · ")));
    button.onclick = () => go(index);
    return make("li", "", button);
  });
  byId("log").replaceChildren(...items.reverse());
}

function go(index, direction = 1) {
  at = Math.min(Math.max(index, 0), steps.length - 1);
  while (!isShown(steps[at])) at += at > 0 ? direction : (direction = 1);
  const step = steps[at];
  for (const draw of [drawTable, drawDecision, drawScores, drawLog]) draw(step);
  byId("slider").value = at;
  byId("round").value = step.number;
  byId("back").disabled = byId("turn-back").disabled = at === 0;
  byId("forward").disabled = byId("turn-forward").disabled = at === steps.length - 1;
}

const startsTurn = (step, index) => index === 0 || step.turn !== steps[index - 1].turn || step.ending;

function goByTurn(direction) {
  let index = at + direction;
  while (steps[index] && !startsTurn(steps[index], index)) index += direction;
  go(index);
}

const goToRound = (number) => go(steps.findIndex((step) => step.number === number));

const KEYS = {
  ArrowLeft: () => go(at - 1, -1),
  ArrowRight: () => go(at + 1),
  ArrowUp: () => goByTurn(-1),
  ArrowDown: () => goByTurn(1),
  Home: () => goToRound(steps[Math.max(at - 1, 0)].number),
  End: () => go(steps.findIndex((step, index) => step.ending && index >= Math.min(at + 1, steps.length - 1))),
  v: () => {
    byId("view").selectedIndex = (byId("view").selectedIndex + 1) % byId("view").length;
    go(at);
  },
};

document.addEventListener("keydown", (event) => {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isChoosing = event.target.matches("select") && ["ArrowUp", "ArrowDown"].includes(event.key);
  if (!act || isChoosing || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
});
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("turn-back").onclick = KEYS.ArrowUp;
byId("turn-forward").onclick = KEYS.ArrowDown;
byId("view").onchange = () => go(at);
byId("round").onchange = (event) => goToRound(Number(event.target.value));
byId("round").append(...game.rounds.map((_, number) => new Option(number + 1, number)));
byId("round-choice").hidden = !game.isMatch;
byId("decision").classList.toggle("with-agents", steps.some((step) => step.thought));
byId("slider").oninput = (event) => go(Number(event.target.value));
byId("slider").max = steps.length - 1;
go(0);
