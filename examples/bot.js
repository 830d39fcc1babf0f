// A minimal player for the tower contest. It needs nothing but Node, and also runs in the page.
//
// polystack judge -- examples/bot.js

const readline = require("node:readline");

// The rows of each piece at 0 degrees, from the top.
const DRAWINGS = { o: "## ##", j: "#.. ###", l: "..# ###", s: ".## ##.", z: "##. .##", i: "####", t: ".#. ###" };

/** The degrees and the cells [x, y], with y rising, of each quarter turn counter-clockwise. */
function* rotations(piece) {
  const rows = DRAWINGS[piece].split(" ").reverse();
  let cells = rows.flatMap((row, y) => [...row].flatMap((mark, x) => (mark === "#" ? [[x, y]] : [])));
  for (const degrees of [0, 90, 180, 270]) {
    yield [degrees, cells];
    const top = Math.max(...cells.map(([, y]) => y));
    cells = cells.map(([x, y]) => [top - y, x]);
  }
}

/** The columns' heights once the cells have fallen with their left edge in column `left`, from 0. */
function drop(heights, cells, left) {
  const row = Math.max(...cells.map(([x, y]) => heights[left + x] - y));
  const after = [...heights];
  for (const [x, y] of cells) after[left + x] = Math.max(after[left + x], row + y + 1);
  return after;
}

/** Lower is better: it punishes covered gaps (by the sum), steps between neighbours, and columns left behind. */
function cost(heights) {
  const lowest = Math.min(...heights);
  let total = 0;
  heights.forEach((height, x) => {
    const step = x > 0 ? Math.abs(height - heights[x - 1]) : 0;
    total += 40 * height + 8 * step + (height - lowest) ** 2;
  });
  return total;
}

function bestOption(heights, piece) {
  let best = { cost: Infinity };
  for (const [degrees, cells] of rotations(piece)) {
    const span = 1 + Math.max(...cells.map(([x]) => x));
    for (let left = 0; left + span <= heights.length; left++) {
      const after = drop(heights, cells, left);
      if (cost(after) < best.cost) best = { cost: cost(after), after, left, degrees };
    }
  }
  return best;
}

let heights = [];
// The game ends when the input closes.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [word, value] = line.trim().split(/\s+/);
  if (word === "start") {
    heights = Array(Number(value)).fill(0);
    return;
  }
  const { after, left, degrees } = bestOption(heights, value);
  heights = after;
  console.log("pos", left + 1, degrees);
});
