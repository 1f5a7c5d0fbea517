// Draws the choices, the timeline and the list of a project's commits.

import { address, describeSelection, histories, matchTests, members, selectionAt, sizeOf } from "./data.js";
import { appendInBatches, byId, count, element, LARGE_BATCH } from "./elements.js";

/** The commit's subject or, in a study without source, the change that selected most. */
function describeCommit(commit, selection) {
  if (commit.subject) {
    return commit.subject;
  }
  if (!commit.isBuilt) {
    return "does not build";
  }
  return commit.isFirst ? "the first, where every test is new" : (selection?.main ?? "");
}

export function drawChoices(place) {
  const fill = (id, labels, chosen) => {
    const options = labels.map((label, index) => element("option", { selected: index === chosen }, label));
    byId(id).replaceChildren(...options);
  };
  const projects = histories.map((history) => history.dataset.project);
  const suites = place.index.suites.map((suite) => suite.label);
  fill("choose-project", projects, histories.indexOf(place.history));
  fill("choose-suite", suites, place.suite);
  fill("choose-technique", place.index.techniques, place.technique);
}

/** The positions of the commits that the search finds. */
function searchCommits(place, words) {
  const isMatchingTest = matchTests(place.index.suites[place.suite], words);
  return [...place.index.commits.keys()].filter((position) => {
    const { id, date, subject, changed } = place.index.commits[position];
    const selected = selectionAt(place, position)?.selected ?? [];
    return (
      [id, date, subject, ...changed].some((text) => text?.toLowerCase().includes(words)) ||
      members(selected).some((test) => isMatchingTest[test])
    );
  });
}

function drawTimeline(place, found) {
  const { commits, noun, suites, techniques } = place.index;
  const columns = commits.map((_, position) => {
    const selection = selectionAt(place, position);
    const title = `${noun} ${position + 1}: ${describeSelection(selection)}`;
    const column = element("a", { href: address(place, { position }), title, tabIndex: -1 });
    const share = selection?.available ? sizeOf(selection.selected) / selection.available : 0;
    column.style.setProperty("--share", Math.sqrt(share));
    column.classList.toggle("unknown", !selection);
    column.classList.toggle("unmatched", !found.has(position));
    column.classList.toggle("current", position === place.position);
    return column;
  });
  const { colour, label } = suites[place.suite];
  byId("timeline").style.setProperty("--suite", `rgb(${colour.join(" ")})`);
  byId("timeline").replaceChildren(...columns);
  byId("timeline-caption").textContent =
    `The share of the ${label} tests that ${techniques[place.technique]} selects at each ${noun}, ` +
    "from the oldest. The scale is a square root: half the height is 25%. Hatched is unknown.";
}

export function drawList(place) {
  const words = byId("search-commits").value.trim().toLowerCase();
  const found = searchCommits(place, words);
  drawTimeline(place, new Set(found));

  const drawLine = (position) => {
    const commit = place.index.commits[position];
    const selection = selectionAt(place, position);
    const isIdle = !selection || sizeOf(selection.selected) === 0;
    return element(
      "a",
      { href: address(place, { position }), className: position === place.position ? "current" : "" },
      element("span", { className: "n quiet" }, String(position + 1)),
      element("code", { className: "quiet" }, commit.shortId),
      element("span", {}, describeCommit(commit, selection)),
      element("span", { className: isIdle ? "quiet" : "" }, describeSelection(selection)),
    );
  };
  const list = byId("commit-list");
  const { scrollTop } = list;
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren();
  appendInBatches(list, found, drawLine, LARGE_BATCH + found.indexOf(place.position));
  list.scrollTop = scrollTop;
  const current = list.querySelector(".current");
  if (current && (current.offsetTop < scrollTop || current.offsetTop > scrollTop + list.clientHeight - 10)) {
    list.scrollTop = current.offsetTop - list.clientHeight / 2;
  }
  if (hadFocus) {
    current?.focus({ preventScroll: true });
  }

  const all = count(place.index.commits.length, place.index.noun);
  const extent = words ? `The search finds ${found.length} of ${all}` : all;
  const names = place.index.hasSource ? "its subject" : "the change that selected most";
  byId("list-caption").textContent = `${extent}, each with ${names} and the number of tests selected.`;
}
