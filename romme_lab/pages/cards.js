// Cards, and sentences that hold them. Text only ever enters a page as text nodes.

const byId = (id) => document.getElementById(id);
const { texts, courts } = JSON.parse(byId("wording").textContent);

function tr(message, values = {}) {
  return (texts[message] || message).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// A word is a card such as 7H, or a joker such as *, *7 or *7H.
const CARD = /^(\*?)(10|[2-9AJQK])?([CSHD])?$/;
const CARD_IN_TEXT = /'?((?<![\w*])\*?(?:10|[2-9AJQK])[CSHD]\b|\*(?:10|[2-9AJQK])?(?!\w))'?/;
const SUITS = { C: tr("clubs"), S: tr("spades"), H: tr("hearts"), D: tr("diamonds") };
const NAMED_RANKS = { A: tr("ace"), J: tr("jack"), Q: tr("queen"), K: tr("king") };

const countOfCards = (count) => (count === 1 ? tr("1 card") : tr("{count} cards", { count }));
const withMinus = (number) => String(number).replace("-", "−");

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  fill(element, ...children);
  return element;
}

// Leaves out the children that are false, null or empty.
function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child || child === 0));
}

function button(className, act, ...children) {
  const element = make("button", className, ...children);
  element.onclick = act;
  return element;
}

function shape(name, className = "") {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("class", className);
  svg.appendChild(document.createElementNS(space, "use")).setAttribute("href", `#${name}`);
  return svg;
}

function describe(element, word) {
  const [, joker, letter, suit] = word.match(CARD);
  const rank = NAMED_RANKS[letter] ?? letter;
  const face = suit ? tr("{rank} of {suit}", { rank, suit: SUITS[suit] }) : rank;
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", !joker ? face : face ? tr("joker as {card}", { card: face }) : tr("joker"));
  element.classList.toggle("red", suit === "H" || suit === "D");
  element.classList.toggle("joker", Boolean(joker));
  element.dataset.card = word;
  return element;
}

function card(word) {
  const [, joker, rank, suit] = word.match(CARD);
  const index = make("span", "index", courts[rank] ?? rank, suit && shape(suit), !rank && shape("joker", "star"));
  const crown = !joker && "JQK".includes(rank) && shape(rank, "crown");
  const star = joker && rank && shape("joker", "stand-in");
  return describe(make("span", "card", index, crown, star, shape(joker ? "jester" : suit, "pip")), word);
}

const faceDown = () => make("span", "card back");

function token(word) {
  const [, joker, rank, suit] = word.match(CARD);
  const face = [joker && shape("joker", "star"), courts[rank] ?? rank, suit && shape(suit)];
  return describe(make("span", "token", ...face), word);
}

// Never for a player's name, in which nothing is a card.
function sentence(text) {
  return make("span", "", ...text.split(CARD_IN_TEXT).map((part, at) => (at % 2 ? token(part) : part)));
}

const steps = (words) => sentence(words.join(" · "));

function fan(className, cards) {
  const row = make("div", `fan ${className}`, ...cards);
  row.style.setProperty("--cards", cards.length);
  return row;
}

// Gives a class to one card for each of the words.
function flag(cards, words, className) {
  for (const word of words) {
    const free = (one) => one.dataset.card === word && !one.classList.contains(className);
    cards.findLast(free)?.classList.add(className);
  }
}
