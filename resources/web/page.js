// Shows one scene at a time, and swaps in frames that were drawn beforehand. It computes nothing.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const scenes = all("main > section");
const phone = matchMedia("screen and (max-width: 640px)");
const ASKING = -1;
const LAST = Infinity;

// The scene on show: its section, film, frame and build, and the markup that it came with.
let now = null;
let opening = null;
let timer = 0;

async function unpacked(section) {
  const bytes = Uint8Array.from(atob(section.dataset.film), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

async function open(section, atEnd = false) {
  opening = section;
  const film = await unpacked(section);
  if (opening !== section) return;
  const first = !now;
  leave();
  opening = null;
  const start = film.asking ? ASKING : Number(section.dataset.build);
  const still = one(".body", section).innerHTML;
  now = { section, film, still, frame: film.own, build: atEnd ? LAST : start, drawn: null };
  document.body.classList.add("live");
  one("footer").hidden = false;
  for (const each of scenes) each.classList.toggle("current", each === section);
  for (const link of all("header a")) link.ariaCurrent = link.hash === `#${section.id}` || null;
  one("#tracks").replaceChildren(...film.tracks.map(trackRow));
  if (scenes.length > 1) location.replace(`#${section.id}`);
  draw();
  fit();
  scrollTo(0, 0);
  if (!first && !one("footer").contains(document.activeElement)) one("h1, h2", section).focus();
  say(first ? "" : one("h1, h2", section).textContent);
}

function leave() {
  pause();
  if (!now) return;
  one(".body", now.section).innerHTML = now.still;
  now.section.classList.remove("asking");
  now.drawn = null;
}

const lastBuild = () => now.frame.bodies.length - 1;
const build = () => Math.min(now.build, lastBuild());

function draw() {
  const { section, film } = now;
  const asking = now.build === ASKING;
  const frame = asking ? film.asking : now.frame;
  const index = Math.max(build(), 0);
  const body = one(".body", section);
  if (now.drawn !== frame.bodies[index]) {
    now.drawn = frame.bodies[index];
    body.innerHTML = film.pieces[now.drawn];
    for (const slot of all(".art", body)) {
      const pieces = slot.dataset.art.split(" ")[phone.matches ? 1 : 0].split(",");
      slot.innerHTML = pieces.map((piece) => film.pieces[piece]).join("");
    }
  }
  for (const part of all("[data-part]", body)) {
    part.classList.toggle("later", frame.hidden[index].includes(part.dataset.part));
  }
  all(".story li", body).forEach((line, at) => line.classList.toggle("later", at !== index));
  section.classList.toggle("asking", asking);
  if (asking) choose(null);
  one("#tracks").classList.toggle("later", asking);
  one("#tip").hidden = true;
  showPlace();
}

function showPlace() {
  const number = scenes.indexOf(now.section);
  const parts = scenes.length > 1 ? [`Scene ${number + 1} of ${scenes.length}`] : [];
  if (now.build === ASKING) parts.push("question");
  else if (lastBuild()) parts.push(`part ${build() + 1} of ${lastBuild() + 1}`);
  one("#place").textContent = parts.join(", ");
  one("#next").textContent = now.build === ASKING ? "Reveal" : "Next";
  one("#back").ariaDisabled = !number && build() === (now.film.asking ? ASKING : 0);
  one("#next").ariaDisabled = number === scenes.length - 1 && build() === lastBuild();
  one("footer nav").hidden = !parts.length;
}

// Gives the panels the height that the words and the bars leave.
function fit() {
  const board = one(".board", now.section);
  if (!board) return;
  const bars = all("header, footer").reduce((sum, bar) => sum + bar.offsetHeight, 0);
  const spare = () => innerHeight - bars - now.section.offsetHeight - 2;
  const scale = (share) => now.section.style.setProperty("--scale", share);
  scale(1);
  for (let share = 0.95; one(".prose", board) && share > 0.7 && spare() < 0; share -= 0.05) {
    const before = spare();
    scale(share);
    if (spare() === before) {
      scale(share + 0.05); // It is a picture that is too high, and not the words.
      break;
    }
  }
  for (let pass = 0; pass < 3; pass += 1) {
    const widest = one(".body", now.section).offsetWidth;
    const width = board.offsetWidth * (1 + spare() / Math.max(board.offsetHeight, 1));
    const least = 0.7 * widest * board.style.getPropertyValue("--span");
    now.section.style.setProperty("--fit", `${Math.min(Math.max(width, least), widest)}px`);
  }
}

function say(opening = "") {
  const newest = ".prose > :not(.later):not(:has(+ :not(.later)))";
  const lines = now.build === ASKING ? ".asked" : `.verdict, .story li:not(.later), ${newest}`;
  const texts = all(lines, now.section).map((line) => line.textContent);
  one("#spoken").textContent = [opening, ...texts].join(" ").trim() || one("#place").textContent;
}

function turn(by) {
  const index = build() + by;
  if (opening || index > lastBuild() || index < (now.film.asking ? ASKING : 0)) {
    const other = scenes[scenes.indexOf(opening ?? now.section) + by];
    if (other) open(other, by < 0);
    return;
  }
  const waiting = now.frame.hidden[build()] ?? [];
  const revealing = now.build === ASKING;
  pause();
  now.build = revealing ? Number(now.section.dataset.build) : index;
  if (now.build >= lastBuild()) now.build = LAST;
  draw();
  if (revealing || now.build === ASKING) fit();
  say();
  if (phone.matches && by > 0) showNewest(waiting);
  if (by > 0 && waiting.includes("play") && !now.frame.hidden[build()].includes("play")) play();
}

function showNewest(waiting) {
  const shown = all("[data-part]:not(.later)", now.section);
  shown.find((part) => waiting.includes(part.dataset.part))?.scrollIntoView({ block: "nearest" });
}

function choose(chosen) {
  const buttons = all(".question button", now.section);
  const right = buttons.find((button) => button.dataset.right);
  for (const button of buttons) button.ariaPressed = button === chosen;
  let verdict = "";
  if (chosen && right) verdict = chosen === right ? "Right." : `No. It is ${right.textContent}`;
  one(".verdict", now.section).textContent = verdict;
}

function trackRow(track, number) {
  const row = one("#track").content.firstElementChild.cloneNode(true);
  const input = one("input", row);
  one("span", row).textContent = track.name;
  input.max = track.frames.length - 1;
  input.oninput = () => {
    pause();
    move(number, input.valueAsNumber);
  };
  row.style.setProperty("--letters", Math.max(...track.labels.map((label) => label.length)));
  row.classList.toggle("playback", track.pace > 0);
  if (track.pace) one("button", row).onclick = play;
  else one("button", row).remove();
  setRow(row, track, track.start);
  return row;
}

function setRow(row, track, at) {
  one("input", row).value = at;
  one("input", row).ariaValueText = one("output", row).value = track.labels[at];
}

// Each track was drawn with the others at the scene's own value, so they go back there.
function move(number, at) {
  const { tracks, own } = now.film;
  all(".track").forEach((row, n) => setRow(row, tracks[n], n === number ? at : tracks[n].start));
  const frame = tracks[number].frames[at];
  if (build() === lastBuild()) now.build = LAST;
  else if (!timer) now.build = Math.max(now.build, own.bodies.indexOf(own.bodies.at(-1)));
  now.frame = frame;
  draw();
}

function play() {
  const number = now.film.tracks.findIndex((track) => track.pace);
  if (timer || number < 0 || now.build === ASKING) return pause();
  const track = now.film.tracks[number];
  const last = track.frames.length - 1;
  let at = one(".playback input").valueAsNumber;
  timer = setInterval(() => {
    move(number, (at += 1));
    if (at === last) pause();
  }, 1000 / track.pace);
  if (at === last || at === track.start) move(number, (at = 0));
  one(".playback button").textContent = "Pause";
}

function pause() {
  clearInterval(timer);
  timer = 0;
  for (const button of all(".playback button")) button.textContent = "Play";
}

// Names the smallest box under the pointer, and outlines it.
function point(event) {
  const tip = one("#tip");
  const drawing = event.target.closest?.("svg[data-tips]");
  tip.hidden = true;
  if (!drawing) return;
  const toScreen = drawing.getScreenCTM();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
  const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);
  const [box] = JSON.parse(drawing.dataset.tips)
    .filter(([x0, y0, x1, y1]) => x0 <= x && x <= x1 && y0 <= y && y <= y1)
    .sort((a, b) => area(a) - area(b));
  if (!box) return;
  const corner = new DOMPoint(box[0], box[1]).matrixTransform(toScreen);
  tip.replaceChildren(Object.assign(document.createElement("span"), { textContent: box[4] }));
  tip.classList.toggle("right", corner.x > innerWidth / 2);
  tip.style.left = `${corner.x + scrollX}px`;
  tip.style.top = `${corner.y + scrollY}px`;
  tip.style.width = `${(box[2] - box[0]) * toScreen.a}px`;
  tip.style.height = `${(box[3] - box[1]) * toScreen.d}px`;
  tip.hidden = false;
}

function press(event) {
  if (!now || event.altKey || event.ctrlKey || event.metaKey) return;
  const keys = { PageDown: () => turn(1), PageUp: () => turn(-1) };
  if (!event.target.matches("input")) {
    keys.ArrowRight = keys.PageDown;
    keys.ArrowLeft = keys.PageUp;
    keys.Home = () => open(scenes[0]);
    keys.End = () => open(scenes.at(-1));
  }
  if (one(".playback") && !event.target.matches("button, summary")) keys[" "] = play;
  if (event.key === "Escape") closeContents();
  if (keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
}

function closeContents() {
  for (const contents of all("header details")) contents.open = false;
}

function followLink() {
  const wanted = scenes.find((section) => `#${section.id}` === location.hash);
  if (!now || (wanted && wanted !== now.section)) open(wanted ?? scenes[0]);
}

function redraw() {
  if (!now) return;
  now.drawn = null;
  draw();
  fit();
}

one("#next").onclick = () => turn(1);
one("#back").onclick = () => turn(-1);
for (const link of all("header a")) link.onclick = closeContents;
for (const button of all(".question button")) {
  button.onclick = () => {
    if (now.build !== ASKING) return;
    choose(button);
    turn(1);
  };
}
addEventListener("keydown", press);
addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("hashchange", followLink);
addEventListener("resize", () => now && fit());
addEventListener("beforeprint", leave);
addEventListener("afterprint", redraw);
phone.addEventListener("change", () => now?.drawn !== null && redraw());
followLink();
