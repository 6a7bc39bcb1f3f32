"use strict";
// Lays a shape over each unit of the map, and describes the one under the pointer or in focus.
// The table's names and values only ever reach the page through textContent.

const data = JSON.parse(document.getElementById("units").textContent);
const overlay = document.getElementById("overlay");
const panel = document.getElementById("unit");
const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -data.columns, ArrowDown: data.columns };
let current = data.counts.reduce((best, count, unit) => (count > data.counts[best] ? unit : best), 0);

function heading(unit) {
  const count = data.counts[unit];
  const rows = `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}`;
  return `Unit ${unit}: ${rows}, class ${data.classes[unit]}`;
}

function profileRow(line, place) {
  const row = document.createElement("tr");
  for (const text of [line.column, line.means[place] ?? "-", line.overall])
    row.insertCell().textContent = text;
  row.cells[1].className = "shaded";
  row.cells[1].style.setProperty("--score", line.scores[place] ?? 0);
  return row;
}

function show(unit) {
  // Only one unit is a tab stop, so that Tab leaves the map at once.
  shapes[current].setAttribute("tabindex", -1);
  shapes[unit].setAttribute("tabindex", 0);
  current = unit;
  panel.querySelector("h3").textContent = heading(unit);
  const rows = data.lines.map((line) => profileRow(line, data.places[unit]));
  panel.querySelector("tbody").replaceChildren(...rows);
}

const shapes = data.centers.map(([x, y], unit) => {
  const shape = document.createElementNS(overlay.namespaceURI, "polygon");
  shape.setAttribute("points", data.outline.map(([dx, dy]) => [x + dx, y + dy]).join(" "));
  shape.setAttribute("tabindex", -1);
  shape.setAttribute("role", "img");
  shape.setAttribute("aria-label", heading(unit));
  shape.addEventListener("pointerenter", () => show(unit));
  shape.addEventListener("focus", () => show(unit));
  return overlay.appendChild(shape);
});

overlay.addEventListener("keydown", (event) => {
  if (!(event.key in moves)) return;
  event.preventDefault();
  shapes[current + moves[event.key]]?.focus();
});
show(current);
