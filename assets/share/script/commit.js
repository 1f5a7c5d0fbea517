// Draws one commit: what it selects, why, and what it changed.

import { address, describeSelection, matchTests, members, selectionAt } from "./data.js";
import { appendInBatches, BATCH, byId, count, element, fold, LARGE_BATCH } from "./elements.js";

function drawHeading(place) {
  const { commits, noun } = place.index;
  const { shortId, date, subject } = commits[place.position];
  const facts = [place.history.dataset.project, `${noun} ${place.position + 1} of ${commits.length}`, shortId, date];
  const step = (position, label) =>
    commits[position] && element("a", { href: address(place, { position, test: place.test }) }, label);
  return [
    element(
      "p",
      { className: "steps" },
      element("span", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
      step(place.position - 1, "← Earlier"),
      step(place.position + 1, "Later →"),
    ),
    element("h3", {}, subject ?? `What does ${noun} ${shortId} select?`),
  ];
}

/** A table of how many tests each technique selects of each suite. Each number leads to its tests. */
function drawTotals(place) {
  const { commits, suites, techniques } = place.index;
  const headings = techniques.map((name) => element("th", { className: "n" }, name));
  const rows = suites.map(({ label }, suite) => {
    const cells = commits[place.position].selections[suite].map((selection, technique) => {
      const isCurrent = suite === place.suite && technique === place.technique;
      const link = element("a", { href: address(place, { suite, technique }) }, describeSelection(selection));
      return element("td", { className: isCurrent ? "n current" : "n" }, link);
    });
    return element("tr", {}, element("td", {}, label), ...cells);
  });
  const head = element("thead", {}, element("tr", {}, element("th", {}, "tests selected"), ...headings));
  return element("div", { className: "scrolling" }, element("table", {}, head, element("tbody", {}, ...rows)));
}

/** What each technique does with the place's test, and all its reasons. */
function drawTest(place) {
  const { texts, sets, suites } = place.commit;
  const reasonsAmong = (groups) =>
    groups.filter(([, set]) => members(sets[set]).includes(place.test)).map(([reason]) => texts[reason]);
  const list = element("dl", { className: "terms" });
  for (const [technique, decisions] of suites[place.suite].decisions.entries()) {
    const name = place.index.techniques[technique];
    const selecting = reasonsAmong(decisions.selected);
    const reasons = [...selecting, ...reasonsAmong(decisions.skipped)];
    if (selecting.length > 0) {
      list.append(element("dt", { className: "selected" }, `${name} selects it`));
    } else if (reasons.length > 0) {
      list.append(element("dt", {}, `${name} skips it`));
    } else {
      const isKnown = selectionAt({ ...place, technique }, place.position);
      reasons.push(isKnown ? `the test is not there at this ${place.index.noun}` : "not recorded");
      list.append(element("dt", {}, name));
    }
    list.append(appendInBatches(element("dd"), reasons, (reason) => element("div", {}, reason), BATCH / 2));
  }
  const [name] = place.index.suites[place.suite].tests[place.test];
  return element("div", { id: "test" }, element("h4", {}, name), list);
}

/** The tests whose names hold the words, under each of their reasons. The largest group comes first. */
function drawReasons(place, words) {
  const { texts, sets, suites } = place.commit;
  const suite = place.index.suites[place.suite];
  const isMatching = matchTests(suite, words);
  const drawName = (test) => {
    const [name, shortName] = suite.tests[test];
    return element("a", { href: address(place, { test }), title: name }, shortName);
  };
  const drawGroup = ({ reason, tests }, isOpen) =>
    fold(
      [
        element("span", { className: "reason" }, reason),
        element("span", { className: "count" }, count(tests.length, "test")),
      ],
      () => appendInBatches(element("div", { className: "tests" }), tests, drawName, LARGE_BATCH),
      isOpen,
    );

  const parts = [];
  for (const verdict of ["selected", "skipped"]) {
    const groups = suites[place.suite].decisions[place.technique][verdict]
      .map(([reason, set]) => ({ reason: texts[reason], tests: members(sets[set]).filter((test) => isMatching[test]) }))
      .filter(({ tests }) => tests.length > 0)
      .sort((a, b) => b.tests.length - a.tests.length);
    if (groups.length === 0) {
      continue;
    }
    const total = new Set(groups.flatMap(({ tests }) => tests)).size;
    const heading = `Why ${place.index.techniques[place.technique]} ${verdict} ${count(total, "test")}`;
    const part = element("div", { id: verdict }, element("h4", {}, heading));
    if (groups.reduce((sum, { tests }) => sum + tests.length, 0) > total) {
      part.append(element("p", { className: "note" }, "A test stands under each of its reasons."));
    }
    const isWorthOpening = (group) =>
      group === groups[0] && group.tests.length <= 3 * BATCH && (verdict === "selected" || words !== "");
    parts.push(appendInBatches(part, groups, (group) => drawGroup(group, isWorthOpening(group)), BATCH));
  }
  return parts.length > 0 ? parts : [element("p", { className: "note" }, "There is no such test here.")];
}

/** The commit's changes, by how many tests they select, each with its diff. */
function drawChanges(place) {
  const { texts, diffs, suites } = place.commit;
  const selects = (change) => change.selects[place.technique];
  const changes = [...suites[place.suite].changes].sort((a, b) => selects(b) - selects(a));
  const drawLine = ([style, margin, content]) =>
    element("div", { className: style }, element("span", { className: "quiet" }, texts[margin]), texts[content]);
  const drawDiff = (lines) =>
    lines.length > 0
      ? appendInBatches(element("div", { className: "diff scrolling" }), lines, drawLine, LARGE_BATCH)
      : element("p", { className: "note" }, "No changed file is known to be behind this.");
  const drawChange = (change) => {
    const tests = selects(change) === null ? "unknown" : count(selects(change), "test");
    const what = element("span", { className: "quiet" }, ` ${texts[change.what]}`);
    return fold(
      [
        element("span", {}, texts[change.subject], what),
        element("span", { className: selects(change) ? "count" : "count quiet" }, tests),
      ],
      () => drawDiff(diffs[change.diff]),
      change === changes[0] && place.index.hasSource,
    );
  };
  const part = element("div", { id: "changes" }, element("h4", {}, "What changed, and how many tests that selects"));
  return changes.length > 0 ? [appendInBatches(part, changes, drawChange, BATCH)] : [];
}

export function drawCommit(place) {
  const { texts, suites } = place.commit;
  const { label, caveat } = place.index.suites[place.suite];
  const headline = texts[suites[place.suite].decisions[place.technique].headline];
  const scope = element(
    "span",
    { className: "scope" },
    `${label} tests, by ${place.index.techniques[place.technique]}`,
  );
  const parts = [...drawHeading(place), element("p", { className: "answer" }, headline, scope), drawTotals(place)];
  if (!place.index.commits[place.position].isCounted) {
    parts.push(element("p", { className: "notice" }, `The findings do not count this ${place.index.noun}.`));
  }
  if (caveat) {
    parts.push(element("p", { className: "notice" }, caveat));
  }
  if (place.test !== undefined) {
    parts.push(drawTest(place));
  }
  if (selectionAt(place, place.position)) {
    const search = element("input", { id: "search-tests", type: "search", placeholder: "Find a test" });
    search.setAttribute("aria-label", search.placeholder);
    const reasons = element("div", {}, ...drawReasons(place, ""));
    search.addEventListener("input", () => {
      reasons.replaceChildren(...drawReasons(place, search.value.trim().toLowerCase()));
    });
    parts.push(search, reasons);
  }
  byId("commit").replaceChildren(...parts, ...drawChanges(place));
}
