// Nothing is cut off: a wide formula or table first shrinks, and then scrolls under a note that says so.

const onPaper = document.documentElement.classList.contains("paper");
const SMALLEST = onPaper ? 0 : 0.7; // paper cannot scroll

const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

// Each loop only reads or only writes, so the browser lays out the page a few times and not thousands.
function fitAll() {
  const contents = [...document.querySelectorAll("article :is(mjx-container > mjx-math, table)")];
  contents.forEach((content) => (content.style.zoom = 1));
  const boxes = contents.map((content) => content.parentElement);
  const scales = boxes.map((box) => (overflows(box) ? (0.99 * box.clientWidth) / box.scrollWidth : 1));
  contents.forEach((content, i) => (content.style.zoom = Math.max(scales[i], SMALLEST)));
  const scrolling = boxes.map(overflows);
  boxes.forEach((box, i) => noteScrolling(box, scrolling[i]));
}

function noteScrolling(box, scrolls) {
  box.note?.remove();
  if (!scrolls) return;
  box.note = Object.assign(document.createElement("div"), {
    className: "scroll-note",
    textContent: "scroll sideways →",
  });
  (box.closest("div.math, p") ?? box).before(box.note);
}

// A browser would otherwise break the line between a formula and the comma after it.
function keepPunctuation(formula) {
  const text = formula.nextSibling;
  const marks = text?.data?.match(/^[,.;:?)]+/)?.[0];
  if (!marks) return;
  text.deleteData(0, marks.length);
  formula.append(marks);
  formula.style.whiteSpace = "nowrap";
}

// On a narrow screen, a figure's labels are legible only at the figure's own size.
function offerToEnlarge(picture) {
  const frame = Object.assign(document.createElement("div"), { className: "picture" });
  const button = Object.assign(document.createElement("button"), {
    className: "enlarge",
    textContent: "Enlarge the figure",
  });
  picture.before(frame, button);
  frame.append(picture);
  button.onclick = frame.onclick = () => {
    const enlarged = frame.classList.toggle("enlarged");
    button.textContent = enlarged ? "Fit the figure to the screen" : "Enlarge the figure";
    noteScrolling(frame, overflows(frame));
  };
}

window.bookIsFitted = new Promise((loaded) => addEventListener("load", loaded)).then(async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  document.querySelectorAll("span.math").forEach(keepPunctuation);
  fitAll();
  if (onPaper) return;
  document.querySelectorAll(".cell_output img, .movable svg").forEach(offerToEnlarge);
  addEventListener("resize", fitAll);
  document.addEventListener("toggle", fitAll, true);
});
