// Shows the state that state.py makes, and sends clicks. What they mean is for the server to say.

const KEYS = { draw: "d", pickup: "p", knock: "k", pass: "n", "super-romme": "r", meld: "m", discard: "x", end: "e", next: "n" };
const POLL_EVERY = 1000; // milliseconds, for a second tab, a restart and the review
const LOST = tr("The table does not answer. To go on, start it again with romme play --web --resume and the game's file.");

let state = null;
let reply = {}; // to the last click: a refusal, choices or a hint
let isBusy = false;
let isLost = false;
let wantedReview = 0; // a round
let shownReview = 0;
let undosWaiting = 0;

async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const answer = await fetch(path, options).then((response) => response.json()).catch(() => undefined);
  if (isLost !== (answer === undefined)) {
    isLost = !isLost;
    if (state) drawDecision();
  }
  return answer;
}

// The second half of a double click would land on whatever has taken the first one's place.
const once = (act) => (event) => event.detail > 1 || act(event);

async function send(verb, details = {}) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  const answer = await ask("/click", { version: state.version, verb, ...details });
  if (answer?.version) show(answer);
  isBusy = false;
  undosWaiting = state.canUndo ? undosWaiting : 0;
  if (undosWaiting) {
    undosWaiting -= 1;
    return send("undo");
  }
  document.body.ariaBusy = false;
}

const sendSelected = (verb, details) => send(verb, { cards: selected(), ...details });

function show({ refusal, choices, hint, ...next }) {
  if (next.page !== byId("lobby").dataset.page) return location.reload(); // another game or language
  const last = state;
  [state, reply] = [next, { refusal, choices, hint }];
  const isNew = last?.version !== state.version;
  holdCards(state.hand ?? []);
  if (isNew && last?.turn !== state.turn) selectNone();
  draw();
  if (!isNew) return;
  drawLog(state.moves);
  if (last?.sheet.rounds.length !== state.sheet.rounds.length) {
    drawSheet(state.sheet);
    drawReviewChoice();
  }
  if (state.phase === "over" && last?.phase !== "over") openPanel("scores");
  if (last && last.round !== state.round && state.phase !== "over") openFirstPanel();
  if (last?.round === state.round) animate(last);
}

function draw() {
  const focused = document.activeElement.dataset.name;
  drawDecision();
  drawButtons();
  drawTable();
  if (!focused) return;
  // What had the focus may be gone, and then the next thing to press takes it.
  const heirs = [reply.choices && "option 0", focused, `hand ${hand.length - 1}`].map(named);
  if (state.phase === "over") heirs.unshift(named("next") ?? named("review"));
  heirs.push(document.querySelector("#actions button"), byId("new-game"));
  heirs.find((one) => one && !one.disabled).focus({ preventScroll: true });
}

const named = (name) => document.querySelector(`[data-name="${name}"]`);
const meldElements = () => [...byId("melds").children];

// What a seat has done since the person's last turn.
function saidBy(seat) {
  const isRecent = ({ mover, turn, action }) => mover === seat && action !== "pass" && turn > state.turn - state.scene.players.length;
  return state.moves.filter(isRecent).flatMap(({ words }) => words);
}

function drawTable() {
  const players = state.scene.players.map((player, place) => {
    if (place || !state.hand) return { ...player, cards: coveredHand(player.size, player.known), said: saidBy(player.seat) };
    const cards = handCards(drop);
    flag(cards, state.gained, "new");
    flag(cards, state.loose, "loose");
    return { ...player, cards };
  });
  drawScene({ ...state.scene, players });

  const pile = document.querySelector(".pile");
  pressable(document.querySelector(".stock"), "stock", once(() => send(state.phase === "knock" ? "pass" : "draw")));
  if (pile) pressable(pile, "pile", once(() => sendSelected({ play: "discard", knock: "knock" }[state.phase] ?? "pickup")));
  meldElements().forEach((meld, at) => {
    const lay = (event) => sendSelected("lay", { number: at + 1, target: event.target.closest(".card")?.dataset.card });
    pressable(meld, `meld ${at}`, once(lay));
    if (!state.takesCards) return;
    meld.querySelectorAll(".card").forEach((one, place) => pressable(one, `meld ${at} ${place}`, null));
  });
}

function drop(one, under) {
  const place = hand.findIndex(({ element }) => element.contains(under));
  if (place >= 0) {
    moveCard(one, place);
    return redrawHand();
  }
  const cards = one.isSelected ? selected() : [one.word];
  const meld = meldElements().indexOf(under.closest(".meld"));
  if (under.closest(".pile")) send("discard", { cards });
  else if (meld >= 0) send("lay", { cards, number: meld + 1 });
  else if (under.closest("#melds")) send("meld", { cards });
}

function redrawHand() {
  holdCards(state.hand ?? []);
  draw();
}

function drawButtons() {
  const buttons = Object.entries(state.buttons).map(([verb, label]) => {
    const element = button("", once(() => sendSelected(verb)), label, make("kbd", "", KEYS[verb].toUpperCase()));
    Object.assign(element.dataset, { verb, key: KEYS[verb], name: verb });
    return element;
  });
  fill(byId("actions"), ...buttons);
  byId("undo").disabled = !state.canUndo;
  byId("hint").disabled = !state.advice;
}

function openingMeter({ words, count, needed }) {
  const meter = Object.assign(make("progress", count >= needed ? "full" : ""), { max: needed, value: count });
  return make("p", "opening", make("span", "", words), needed > 0 && meter);
}

function option(verb, at, ...content) {
  const element = button("action", once(() => send(verb, { number: at + 1 })), ...content);
  Object.assign(element.dataset, { key: at + 1, name: `option ${at}` });
  return element;
}

function drawDecision() {
  const { refusal, choices, hint } = reply;
  const hints = hint?.turns.map(({ words, standing, reasons }, at) =>
    option("follow", at, make("b", "", `${standing}: `), steps(words), reasonsOf(reasons)),
  );
  const review = button("action", () => openPanel("review") || pollReview(), tr("Review my play"));
  review.dataset.name = "review";
  const options = choices?.map((words, at) => option("choose", at, sentence(words))) ?? hints ?? [];
  const warning = (text) => text && make("p", "refusal", text);
  fill(
    byId("decision"),
    make("h2", "", state.ending ? tr("End of the round") : state.title),
    isLost && warning(LOST),
    warning(state.problem),
    refusal && warning(sentence(tr("No: {reason}", { reason: refusal }))),
    state.ending && make("p", "move", state.ending),
    state.matchEnding && make("p", "move", make("b", "", state.matchEnding)),
    state.ending && state.hand && review,
    choices && make("p", "", tr("Which do you mean?")),
    hint && make("p", "", tr("Choose a turn to play it:")),
    ...options,
    hint && figures(make("ol", "", ...hint.turns.map((turn) => make("li", "", turn.figures))), make("p", "", hint.method)),
    !options.length && !refusal && !state.objection && state.advice && make("p", "advice", sentence(state.advice)),
    !options.length && !refusal && state.objection && make("p", "objection", sentence(tr("The turn cannot end yet: {reason}", { reason: state.objection }))),
    !options.length && state.warning && make("p", "objection", sentence(state.warning)),
    !options.length && state.opening && openingMeter(state.opening),
    state.nextInStock.length > 0 && make("p", "quiet", sentence(tr("Next in the stock: {cards}", { cards: state.nextInStock.join(" ") }))),
  );
}

// The others' moves appear one after another, and cards come from where they were.
function animate(last) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const fly = (element, source, delay) => {
    if (!element || !source) return;
    const [to, from] = [element, source].map((one) => one.getBoundingClientRect());
    const translate = `${from.x + from.width / 2 - to.x - to.width / 2}px ${from.y - to.y}px`;
    element.animate([{ translate, opacity: 0, offset: 0 }], { duration: 350, delay, easing: "ease-out", fill: "backwards" });
  };
  const moves = state.moves.slice(last.moves.length);
  const movers = [...new Set(moves.map(({ mover }) => mover))];
  const seatOf = (mover) => document.querySelector(`.player[data-seat="${mover}"]`);
  const delayOf = (mover) => 300 * movers.indexOf(mover);
  const pile = [...document.querySelectorAll(".pile .card")];
  for (const { mover, action } of moves.toReversed()) {
    if (action === `discard ${pile.at(-1)?.dataset.card}`) fly(pile.pop(), seatOf(mover), delayOf(mover));
  }
  for (const mover of movers) {
    seatOf(mover).querySelector(".said")?.animate([{ opacity: 0, offset: 0 }], { duration: 250, delay: delayOf(mover), fill: "backwards" });
  }
  if (last.phase === "play" || !moves.length) return;
  const source = document.querySelector(moves[0].action === "pickup" ? ".pile" : ".stock");
  document.querySelectorAll("#own .card.new").forEach((one) => fly(one, source, 0));
}

function drawReviewChoice() {
  const rounds = state.finishedRounds;
  wantedReview = rounds.at(-1) ?? 0;
  const choice = make("select", "", ...rounds.map((round) => new Option(round, round, false, round === wantedReview)));
  choice.onchange = () => {
    wantedReview = Number(choice.value);
    pollReview();
  };
  fill(byId("review-choice"), state.sheet.goal && rounds.length > 0 && make("label", "", `${tr("Round")} `, choice));
  shownReview = 0;
  fill(byId("findings"));
}

async function pollReview() {
  const round = wantedReview;
  if (byId("review").hidden || (round && shownReview === round)) return;
  const { review, share, refusal } = (await ask("/review", { round })) ?? {};
  if (round !== wantedReview || (round && shownReview === round)) return;
  shownReview = review ? round : 0;
  if (review) return drawReview(review, () => true);
  const bar = Object.assign(make("progress", ""), { value: share ?? 0 });
  fill(byId("findings"), make("p", "quiet", refusal ?? tr("Playing your turns again, with the hidden cards dealt anew …")), !refusal && bar);
}

async function poll() {
  const known = state?.version ?? "";
  const next = !isBusy && (await ask(`/state?unless=${known}`));
  if (next && !isBusy && known === (state?.version ?? "")) show(next);
  if (state) await pollReview();
  setTimeout(poll, POLL_EVERY);
}

function stepInHand(direction, carries) {
  const place = hand.findIndex(({ element }) => element === document.activeElement);
  const next = place < 0 ? (direction > 0 ? 0 : hand.length - 1) : (place + direction + hand.length) % hand.length;
  if (carries && place >= 0) {
    moveCard(hand[place], next);
    redrawHand();
  }
  hand[next]?.element.focus();
}

document.addEventListener("keydown", (event) => {
  if (!state || byId("lobby").open || event.target.matches("select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const key = event.key.toLowerCase();
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  const target = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  if (direction) stepInHand(direction, event.shiftKey);
  else if (event.repeat) return;
  else if (key === "escape") {
    reply = {};
    selectNone();
    draw();
  } else if (target ?? /^[1-9]$/.test(key)) (target ?? meldElements()[key - 1])?.click();
  else return;
  event.preventDefault();
});
byId("sort").onclick = () => {
  sortAnew();
  redrawHand();
};
byId("undo").onclick = () => (isBusy ? (undosWaiting += 1) : send("undo"));
byId("hint").onclick = once(() => {
  uncoverTable();
  if (!reply.hint) return send("hint");
  reply = {};
  drawDecision();
});
byId("melds").onclick = once(({ target }) => target === byId("melds") && selected().length && sendSelected("meld"));
byId("tabs").addEventListener("click", pollReview);
poll();
