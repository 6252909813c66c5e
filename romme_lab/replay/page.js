// Steps through the game that steps.py lists.

const game = JSON.parse(byId("game").textContent);
const line = game.rounds.flatMap((round, number) => round.steps.map((step) => ({ ...step, number })));
let at = 0;

const roundOf = (step) => game.rounds[step.number];
const nameOf = (step, seat) => game.players[roundOf(step).seating[seat]];
const viewer = () => (byId("view").value === "" ? null : Number(byId("view").value));
const viewerSeat = (step) => roundOf(step).seating.indexOf(viewer()); // -1 if none
const sees = (step, seat) => viewer() === null || viewerSeat(step) === seat;
const isScored = (step) => Boolean(step.ending && roundOf(step).scores);
const tenths = (value, signDisplay = "auto") =>
  withMinus(value.toLocaleString(document.documentElement.lang, { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay }));

// Another player's marks are hidden, so they make no step of a seat's view.
const isShown = (step) => !step.isMark || sees(step, step.mover);

function handOf(step, seat) {
  const hand = step.hands[seat];
  if (!sees(step, seat) && !isScored(step)) return coveredHand(hand.length, step.known[viewerSeat(step)]?.[seat] ?? []);
  const cards = hand.map(card);
  flag(cards, step.gained[seat], "new");
  if (seat === step.mover && !step.ending) flag(cards, step.played, "marked");
  return cards;
}

function drawTable(step) {
  const { seating } = roundOf(step);
  const own = Math.max(seating.indexOf(viewer() ?? 0), 0);
  const players = seating.map((_, offset) => {
    const seat = (own + offset) % seating.length;
    const isMoving = seat === step.mover && !isScored(step);
    return { seat, name: nameOf(step, seat), cards: handOf(step, seat), opened: step.opened[seat], isMoving };
  });
  const melds = step.table.map((cards, at) => ({ cards, owner: nameOf(step, step.owners[at]), isNew: step.changed[at] }));
  const dealer = game.players.find((_, player) => !seating.includes(player));
  drawScene({ ...game.pile, players, dealer, melds, pile: step.pile, stock: step.stock });
}

function thought(step) {
  const rows = step.thought.chances.map(([action, chance]) => {
    const bar = make("span", "bar");
    bar.style.width = `${100 * chance}%`;
    const share = make("span", "share", `${tenths(100 * chance)} %`);
    return make("li", action === step.action ? "chosen" : "", bar, sentence(game.actions[action]), share);
  });
  const expects = tr("The bars show how the agent weighs its choices. It expects to score {value} in this round, against the mean of the others.", {
    value: tenths(step.thought.value, "always"),
  });
  const explains = step.thought.chances.some(([action]) => action === "play-best");
  return [
    make("ul", "chances", ...rows),
    make("p", "quiet value", expects),
    explains && make("p", "quiet", tr("“Play all that fit” (play-best) lays as many cards as the rules allow.")),
  ];
}

function drawDecision(step) {
  const place = { round: step.number + 1, turn: step.turn + 1 };
  const turn = game.sheet.goal ? tr("Round {round}, turn {turn}", place) : tr("Turn {turn}", place);
  if (step.ending) {
    const title = make("h2", "", isScored(step) ? tr("End of the round") : turn);
    fill(byId("decision"), title, make("p", "move", step.ending), step === line.at(-1) && make("p", "", game.ending));
    return;
  }
  const words = step.isMark ? [game.actions[step.action]] : step.words;
  fill(
    byId("decision"),
    make("h2", "", tr("{turn}, next move", { turn })),
    make("p", "move", make("b", "", `${nameOf(step, step.mover)}: `), steps(words)),
    step.rebuilt && beforeAndAfter(step.rebuilt),
    ...(step.thought && sees(step, step.mover) ? thought(step) : []),
  );
}

// Moves and scores to come are left out.
function drawPanels(step) {
  const first = line.findIndex((one) => one.number === step.number);
  const moves = line.slice(first, at).map((one, offset) => ({ ...one, name: nameOf(one, one.mover), at: first + offset }));
  const jump = (index) => (uncoverTable(), go(index));
  drawLog(moves, (move) => jump(move.at));
  drawSheet({ ...game.sheet, rounds: game.sheet.rounds.slice(0, step.number + isScored(step)) });
  if (!game.review) return;
  // A finding waits until its turn is over, and the split of the result until the round is.
  const isPast = (one) => isScored(step) || one.turn < step.turn || (one.turn === step.turn && Boolean(step.ending));
  const isWanted = (one) => one.round === step.number + 1 && (viewer() ?? one.player) === one.player && isPast(one);
  const isOf = (turn) => (one) =>
    one.number === step.number && one.turn === turn.turn && one.mover === turn.seat && one.phase === turn.phase;
  const none = step.ending ? game.review.none : tr("Findings appear here once their turns are played.");
  drawReview({ ...game.review, none }, isWanted, (turn) => jump(line.findIndex(isOf(turn))));
}

function go(index, direction = 1) {
  at = Math.min(Math.max(index, 0), line.length - 1);
  while (!isShown(line[at])) at += at > 0 ? direction : (direction = 1);
  const step = line[at];
  for (const draw of [drawDecision, drawTable, drawPanels]) draw(step);
  if (isScored(step) && !byId("moves").hidden && !isNarrow()) openPanel("scores");
  byId("slider").value = at;
  byId("round").value = step.number;
  byId("back").disabled = byId("turn-back").disabled = at === 0;
  byId("forward").disabled = byId("turn-forward").disabled = at === line.length - 1;
  history.replaceState(null, "", `#${new URLSearchParams({ step: at, view: byId("view").value })}`);
}

// The address holds the step and the view, for a reload or a link.
function goToAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  if ([...byId("view").options].some(({ value }) => value === given.get("view"))) byId("view").value = given.get("view");
  go(Math.trunc(given.get("step")) || 0);
}

const startsTurn = (step, index) => index === 0 || step.turn !== line[index - 1].turn || step.ending;

function goByTurn(direction) {
  let index = at + direction;
  while (line[index] && !startsTurn(line[index], index)) index += direction;
  go(index);
}

const goToRound = (number) => go(line.findIndex((step) => step.number === number));

const KEYS = {
  ArrowLeft: () => go(at - 1, -1),
  ArrowRight: () => go(at + 1),
  ArrowUp: () => goByTurn(-1),
  ArrowDown: () => goByTurn(1),
  Home: () => goToRound(line[Math.max(at - 1, 0)].number),
  End: () => go(line.findIndex((step, index) => step.ending && index >= Math.min(at + 1, line.length - 1))),
  v: () => {
    byId("view").selectedIndex = (byId("view").selectedIndex + 1) % byId("view").length;
    go(at);
  },
};

document.addEventListener("keydown", (event) => {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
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
byId("round-choice").hidden = !game.sheet.goal;
byId("decision").classList.toggle("tall", line.some((step) => step.thought || step.rebuilt));
byId("slider").oninput = (event) => go(Number(event.target.value));
byId("slider").max = line.length - 1;
if (!game.review) {
  fill(byId("findings"), make("p", "quiet", tr("To see the costliest turns here, make this page with romme replay --review.")));
}
addEventListener("hashchange", goToAddress);
goToAddress();
