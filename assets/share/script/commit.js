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

/** The lines of a diff or of a call path. */
function drawPassage(place, passage, className) {
  const { texts, lines, passages } = place.commit;
  const drawLine = (number) => {
    const [style, margin, content, aside] = lines[number];
    const quiet = (text) => text && element("span", { className: "quiet" }, text);
    const after = texts[aside] && `  ${texts[aside]}`;
    return element("div", { className: style }, quiet(texts[margin]), texts[content], quiet(after));
  };
  return appendInBatches(element("div", { className }), passages[passage], drawLine, LARGE_BATCH);
}

function drawDiff(place, change) {
  return place.commit.passages[change.diff].length > 0
    ? drawPassage(place, change.diff, "diff scrolling")
    : element("p", { className: "note" }, "No changed file is known to be behind this.");
}

function drawChangeName(place, change) {
  const { texts } = place.commit;
  return element("span", {}, texts[change.subject], element("span", { className: "quiet" }, ` ${texts[change.what]}`));
}

/** A fold for each change that concerns the test, with the way to it and its diff. The first is open. */
function drawEntries(place, entries) {
  const { texts, suites } = place.commit;
  const drawEntry = (entry) => {
    const [row, techniques, way] = entry;
    const change = suites[place.suite].changes[row];
    return fold(
      [drawChangeName(place, change), element("span", { className: "count quiet" }, texts[techniques])],
      () => element("div", {}, drawPassage(place, way, "diff way scrolling"), drawDiff(place, change)),
      entry === entries[0],
    );
  };
  return appendInBatches(element("div", { id: "entries" }), entries, drawEntry, BATCH / 2);
}

/** A summary of what each technique does with the place's test, and then the changes that concern it. */
function drawTest(place) {
  const { texts, sets, suites } = place.commit;
  const { changes, overviews } = suites[place.suite];
  const hasTest = (set) => members(sets[set]).includes(place.test);
  const entries = suites[place.suite].entries.filter(([, , , set]) => hasTest(set));
  // The reason that names the most telling change comes first.
  const telling = entries.length > 0 ? texts[changes[entries[0][0]].subject] : "";
  const reasonsAmong = (groups) =>
    groups
      .filter(([, set]) => hasTest(set))
      .map(([reason]) => texts[reason])
      .sort((a, b) => b.includes(telling) - a.includes(telling));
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
    list.append(appendInBatches(element("dd"), reasons, (reason) => element("div", {}, reason), 1));
  }
  const [name] = place.index.suites[place.suite].tests[place.test];
  const overview = overviews.filter(([, set]) => hasTest(set)).map(([text]) => element("p", {}, texts[text]));
  return element("div", { id: "test" }, element("h4", {}, name), ...overview, list, drawEntries(place, entries));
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
  const { suites } = place.commit;
  const selects = (change) => change.selects[place.technique];
  const changes = [...suites[place.suite].changes].sort((a, b) => selects(b) - selects(a));
  const drawChange = (change) => {
    const tests = selects(change) === null ? "unknown" : count(selects(change), "test");
    return fold(
      [drawChangeName(place, change), element("span", { className: selects(change) ? "count" : "count quiet" }, tests)],
      () => drawDiff(place, change),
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
