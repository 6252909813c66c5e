// The person's hand: its order, what is selected, and dragging. None of it concerns the rules.

const RANK_ORDER = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
const SUIT_ORDER = ["C", "H", "S", "D"]; // black and red take turns
const DRAG_FROM = 8; // pixels

const stored = JSON.parse(sessionStorage.getItem("hand")) ?? { sorting: "suit", words: [] };
let sorting = stored.sorting; // "suit", "rank", or "own" once a card was moved
let hand = stored.words.map((word) => ({ word, isSelected: false }));

const selected = () => hand.filter((one) => one.isSelected).map((one) => one.word);
const selectNone = () => hand.forEach((one) => (one.isSelected = false));

function sortKey({ word }) {
  if (word === "*") return 1000;
  const [rank, suit] = [RANK_ORDER.indexOf(word.slice(0, -1)), SUIT_ORDER.indexOf(word.at(-1))];
  return sorting === "rank" ? 4 * rank + suit : 13 * suit + rank;
}

// Cards that stay keep their places. Of two alike, the selected one is the one that left.
function holdCards(words) {
  const wanted = [...words];
  const stays = (one) => wanted.includes(one.word) && wanted.splice(wanted.indexOf(one.word), 1);
  const staying = hand.toSorted((one, other) => one.isSelected - other.isSelected).filter(stays);
  hand = [...hand.filter((one) => staying.includes(one)), ...wanted.map((word) => ({ word, isSelected: false }))];
  if (sorting !== "own") hand.sort((one, other) => sortKey(one) - sortKey(other));
  sessionStorage.setItem("hand", JSON.stringify({ sorting, words: hand.map(({ word }) => word) }));
}

function sortAnew() {
  sorting = sorting === "suit" ? "rank" : "suit";
}

function moveCard(one, place) {
  sorting = "own";
  hand.splice(Math.min(Math.max(place, 0), hand.length - 1), 0, ...hand.splice(hand.indexOf(one), 1));
}

function select(one, isSelected) {
  one.isSelected = isSelected;
  one.element.classList.toggle("marked", isSelected);
  one.element.setAttribute("aria-pressed", isSelected);
}

// Makes any element work as a button does.
function pressable(element, name, act) {
  Object.assign(element, { role: "button", tabIndex: 0, onclick: act });
  element.dataset.name = name;
  element.onkeydown = (event) => {
    if (event.target !== element || ![" ", "Enter"].includes(event.key) || event.repeat) return;
    event.preventDefault();
    element.click();
  };
}

// `drop` is given a card of the hand and the element that it was let go over.
function handCards(drop) {
  return hand.map((one, place) => {
    const element = (one.element = card(one.word));
    let wasDragged = false;
    pressable(element, `hand ${place}`, () => wasDragged || select(one, !one.isSelected));
    element.tabIndex = place ? -1 : 0;
    element.onpointerdown = (start) => {
      wasDragged = false;
      const carried = one.isSelected ? hand.filter((other) => other.isSelected) : [one];
      element.setPointerCapture(start.pointerId);
      element.onpointermove = ({ x, y }) => {
        wasDragged ||= Math.hypot(x - start.x, y - start.y) > DRAG_FROM;
        if (wasDragged) carried.forEach((other) => carry(other.element, `translate(${x - start.x}px, ${y - start.y}px)`));
      };
      element.onpointerup = element.onpointercancel = ({ type, x, y }) => {
        element.onpointermove = element.onpointerup = element.onpointercancel = null;
        const under = document.elementsFromPoint(x, y).find((found) => !found.closest(".carried"));
        carried.forEach((other) => carry(other.element, ""));
        if (wasDragged && type === "pointerup" && under) drop(one, under);
        setTimeout(() => (wasDragged = false));
      };
    };
    select(one, one.isSelected);
    return element;
  });
}

function carry(element, transform) {
  element.style.transform = transform;
  element.classList.toggle("carried", Boolean(transform));
}
