// Starts the page, and keeps it in step with its address.

import { drawCommit } from "./commit.js";
import { address, findPlace, histories, unpack } from "./data.js";
import { byId } from "./elements.js";
import { drawChoices, drawList } from "./list.js";

/** The place that is drawn. */
let shown;

function report(problem) {
  byId("commits-status").textContent = problem;
  byId("commits-status").hidden = !problem;
}

/** Scrolls to the test, the commit or what is wrong with the address, unless that is in view. */
function reveal(place) {
  const target = place.missing.length > 0 ? byId("commits-status") : (byId("test") ?? byId("commit"));
  const { top } = target.getBoundingClientRect();
  if (top < 0 || top > window.innerHeight - 120) {
    (target === byId("test") ? byId("commit") : target).scrollIntoView();
  }
}

async function followAddress() {
  const { hash } = window.location;
  const isOfCommit = hash.includes("=");
  if (shown && !isOfCommit) {
    return;
  }
  const place = await findPlace(new URLSearchParams(isOfCommit ? hash.slice(1) : ""));
  if (shown && hash !== window.location.hash) {
    // The reader has gone on while this was being unpacked.
    return;
  }
  shown = place;
  report(place.missing.length > 0 ? `This page has no ${place.missing.join(" and no ")}.` : "");
  byId("commit-browser").hidden = false;
  drawChoices(place);
  drawList(place);
  drawCommit(place);
  if (!isOfCommit) {
    // What was just drawn has moved the parts below it.
    byId(hash.slice(1))?.scrollIntoView();
  } else if (!document.activeElement?.matches("select")) {
    reveal(place);
  }
}

function startCommits() {
  const follow = () => followAddress().catch((error) => report(`The commits cannot be shown: ${error.message}`));
  const onChoice = (id, addressOf) =>
    byId(id).addEventListener("change", ({ target }) => {
      window.location.hash = addressOf(target.selectedIndex);
    });
  onChoice("choose-project", (chosen) => new URLSearchParams({ project: histories[chosen].dataset.project }));
  onChoice("choose-suite", (suite) => address(shown, { suite }));
  onChoice("choose-technique", (technique) => address(shown, { technique, test: shown.test }));
  byId("search-commits").addEventListener("input", () => drawList(shown));
  window.addEventListener("hashchange", follow);
  follow();
}

/** Replaces packed evidence by the HTML that it holds. rtscope has escaped the text in that. */
async function unpackEvidence({ target }) {
  const packed = target.querySelector(":scope > .packed");
  if (target.open && packed) {
    packed.innerHTML = await unpack(packed.querySelector("script"));
    packed.className = "";
  }
}

/** Marks the entry of the contents whose section is being read. */
function followReading() {
  const onCrossing = (crossings) => {
    for (const { target, isIntersecting } of crossings) {
      const link = document.querySelector(`#contents a[href="#${target.id}"]`);
      link.parentElement.classList.toggle("current", isIntersecting);
    }
  };
  const observer = new IntersectionObserver(onCrossing, { rootMargin: "-25% 0px -75% 0px" });
  for (const section of document.querySelectorAll("main > section")) {
    observer.observe(section);
  }
}

followReading();
if ("DecompressionStream" in window) {
  // The event does not bubble, so it is caught on its way down.
  document.addEventListener("toggle", unpackEvidence, true);
  if (histories.length > 0) {
    startCommits();
  }
}
