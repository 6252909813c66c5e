// The table. A scene has `players` (clockwise, the nearest first), `melds`, `pile` and `stock`.

const PILE_SHOWN = 6;
const SMALLEST_SCALE = 0.5;

// A hand of which only these cards are known.
const coveredHand = (size, known) => [...Array.from({ length: size - known.length }, faceDown), ...known.map(card)];

function seatAt({ name, seat, cards, opened, isMoving, said }) {
  const plate = make(
    "div",
    "plate",
    make("b", "", name),
    make("span", "", countOfCards(cards.length)),
    opened && make("span", "badge", tr("opened")),
  );
  const hand = fan(cards.some((one) => one.dataset.card) ? "hand" : "hand covered", cards);
  const bubble = said && make("p", "said", said.length > 0 && steps(said));
  const box = make("div", isMoving ? "player moving" : "player", plate, hand, bubble);
  box.dataset.seat = seat;
  return box;
}

function stack(className, cards, ...caption) {
  return make("figure", className, fan("", cards), make("figcaption", "", ...caption));
}

function drawScene({ players, dealer, melds, pile, showsWholePile, hasPile, stock }) {
  const [own, ...others] = players.map(seatAt);
  const note = dealer && make("p", "dealer", tr("Dealt by {name}, who sits out this round", { name: dealer }));
  byId("others").style.setProperty("--players", others.length);
  fill(byId("others"), ...others, note);
  fill(byId("own"), own);

  const shown = showsWholePile ? pile : pile.slice(-PILE_SHOWN);
  fill(
    byId("stacks"),
    stack("stock", Array.from({ length: Math.min(stock, 4) }, faceDown), tr("stock"), ` ${stock}`),
    hasPile && stack("pile", shown.map(card), tr("pile"), ` ${pile.length}`),
  );
  fill(
    byId("melds"),
    ...melds.map(({ cards, owner, isNew }, at) =>
      stack(isNew ? "meld new" : "meld", cards.split(" ").map(card), make("b", "", at + 1), ` ${owner}`),
    ),
  );
  fitTable();
}

// Cards shrink until all are in sight, but not below what a finger can hit. Then the board scrolls.
function fitTable() {
  const [felt, board] = [byId("felt"), byId("board")];
  felt.classList.remove("crowded");
  for (let scale = 1; scale > SMALLEST_SCALE - 0.01; scale -= 0.1) {
    felt.style.setProperty("--scale", scale);
    if (board.scrollHeight <= board.clientHeight) return;
  }
  felt.classList.add("crowded");
}

new ResizeObserver(fitTable).observe(byId("felt"));
