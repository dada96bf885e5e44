// What is drawn on canvases: the heaps' maps, the timeline and the collector's two charts.
'use strict';

const HEAP_COLORS = {'non-nmethods': 'stub', 'profiled nmethods': 'level3'};
const heapColor = (heap) => HEAP_COLORS[heap.name] ?? 'level4';
// Each stub is shown on its own.
const pieces = report.blocks.flatMap((block) => block.symbols?.map((symbol) => ({...symbol, stub: symbol.name})) ?? block);
const youngPauses = report.pauses.filter((pause) => !pause.full);

// A canvas at the screen's resolution, with colors by their names in the style sheet.
class Surface {
  constructor(canvas) {
    canvas.style.height ||= `${canvas.height}px`;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.pen = canvas.getContext('2d');
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = '12px system-ui, sans-serif';
    this.pen.textBaseline = 'middle';
    this.style = getComputedStyle(canvas);
    this.colors = {};
  }

  use(color, alpha = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = this.colors[color] ??= this.style.getPropertyValue(`--${color}`);
    this.pen.globalAlpha = alpha;
    return this.pen;
  }

  label(text, x, y, align) {
    Object.assign(this.use('muted'), {textAlign: align}).fillText(text, x, y);
  }

  trace(points) {
    this.pen.beginPath();
    for (const [x, y] of points) this.pen.lineTo(x, y);
  }

  line(color, points) {
    this.trace(points);
    Object.assign(this.use(color), {lineWidth: 1.5, lineJoin: 'round'}).stroke();
  }

  // Draws a grid, and returns the functions from values to pixels. Each axis is {max, format}, and perhaps `step`.
  axes({left, bottom, across, up}) {
    const yStep = up.step ?? roundStep(up.max / 4);
    const yMax = Math.ceil(up.max / yStep) * yStep;
    const x = (value) => left + (this.width - left - 1) * value / across.max;
    const y = (value) => bottom - (bottom - 8) * value / yMax;
    for (const value of multiplesOf(yStep, yMax)) {
      this.use('line').fillRect(left, Math.round(y(value)), this.width, 1);
      this.label(up.format(value), left - 8, y(value), 'right');
    }
    for (const value of multiplesOf(across.step ?? roundStep(across.max * 110 / this.width), across.max)) {
      if (x(value) < this.width - 24) this.label(across.format(value), x(value), this.height - 8, 'center');
    }
    return {x, y};
  }

  // `textAt` takes a point on the canvas.
  explain(textAt) {
    this.pen.canvas.onmousemove = (event) => showTooltip(event, textAt(event));
    this.pen.canvas.onmouseleave = (event) => showTooltip(event, '');
  }
}

// The least of 1, 2, 5, 10, 20... or their tenths that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

const multiplesOf = (step, max) => Array.from({length: Math.floor(max / step + 1e-9) + 1}, (_, i) => i * step);
// The value that a scale from axes() puts at `pixel`.
const valueAt = (scale, pixel) => (pixel - scale(0)) / (scale(1) - scale(0));

function showTooltip(event, text) {
  const tooltip = byId('tooltip');
  tooltip.hidden = !text;
  tooltip.textContent = text;
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 6)}px`;
}

function blockColor(block) {
  if (block.stub !== undefined) return 'stub';
  const code = compilationWithId(block.compilation);
  return code.isLive ? `level${code.level}` : 'retired';
}

// Addresses run from left to right and wrap, as far as the heap has been used.
function drawHeap(canvas, heap, blocks, extent) {
  const surface = new Surface(canvas);
  const rowHeight = 14;
  const rows = Math.round(surface.height / rowHeight);
  const bytesPerPixel = extent / (rows * surface.width);
  const fill = (color, start, size) => {
    const end = (start + size) / bytesPerPixel;
    for (let at = start / bytesPerPixel, row = Math.floor(at / surface.width); at < end; at = ++row * surface.width) {
      // On whole pixels, since many slivers would blend with what lies behind them.
      const left = Math.round(at - row * surface.width);
      const width = Math.round(Math.min(end - row * surface.width, surface.width)) - left;
      if (width > 0) surface.use(color).fillRect(left, row * rowHeight, width > 3 ? width - 1 : width, rowHeight - 1);
    }
  };
  fill('free', 0, extent);
  for (const block of blocks) fill(blockColor(block), block.start - heap.start, block.size);

  const blockAt = ({offsetX, offsetY}) => {
    const address = heap.start + (Math.floor(offsetY / rowHeight) * surface.width + offsetX) * bytesPerPixel;
    return blocks.find((block) => block.start <= address && address < block.start + block.size);
  };
  surface.explain((point) => {
    const block = blockAt(point);
    const code = block && compilationWithId(block.compilation);
    const what = code ? `${code.title}\nlevel ${code.level}, ${code.state}` : block?.stub;
    return block ? `${what}, ${formatBytes(block.size)}` : '';
  });
  canvas.onclick = (event) => {
    const code = compilationWithId(blockAt(event)?.compilation);
    if (code) browse(code.name, code);
  };
}

function drawHeaps() {
  byId('heaps').replaceChildren();
  const maps = report.heaps.map((heap) => {
    const blocks = pieces.filter((block) => block.start >= heap.start && block.start < heap.start + heap.size);
    const top = most(blocks, (block) => block.start + block.size - heap.start);
    return {heap, blocks, extent: Math.min(heap.size, Math.max(4096, 1.05 * top))};
  });
  const largest = most(maps, (map) => map.extent);
  for (const {heap, blocks, extent} of [...maps.slice(1), maps[0]]) {
    const canvas = element('canvas', {height: 14 * Math.ceil(6 * extent / largest)});
    const shown = extent < heap.size ? `; the first ${formatBytes(extent)} shown` : '';
    const figures = `${formatBytes(heap.used)} used of ${formatBytes(heap.size)}, at most ${formatBytes(heap.maxUsed)}${shown}`;
    byId('heaps').append(element('p', {className: 'heap'}, heap.name, element('span', {}, figures)), canvas);
    drawHeap(canvas, heap, blocks, extent);
  }
}

function drawTimeline() {
  const surface = new Surface(byId('timeline'));
  const left = 104;
  const usedBelow = (sample, heaps) => sum(sample.used.slice(0, heaps), (bytes) => bytes);
  const yMax = most(report.occupancy, (sample) => usedBelow(sample, report.heaps.length)) || 1024;
  const {x, y} = surface.axes({
    left,
    bottom: 180,
    across: {max: report.uptimeMs, format: formatMillis},
    up: {max: yMax, step: 2 ** Math.ceil(Math.log2(yMax / 5)), format: formatBytes},
  });
  for (let heaps = report.heaps.length; heaps > 0; heaps--) {
    const steps = report.occupancy.flatMap((sample, i) => {
      const height = y(usedBelow(sample, heaps));
      return [[x(sample.atMs), height], [x(report.occupancy[i + 1]?.atMs ?? report.uptimeMs), height]];
    });
    surface.trace([[steps[0][0], y(0)], ...steps, [x(report.uptimeMs), y(0)]]);
    surface.use('card').fill();
    surface.use(heapColor(report.heaps[heaps - 1]), 0.3).fill();
    surface.line(heapColor(report.heaps[heaps - 1]), steps);
  }

  const retirements = (...reasons) => installedCode.filter((code) => reasons.includes(code.reason));
  const lanes = {
    compilations: installedCode.map((code) => [`level${code.level}`, code.startedMs, code.compileMs]),
    invalidations: retirements(...INVALIDATIONS).map((code) => ['alarm', code.retiredMs, 0]),
    evictions: retirements('evicted', 'unloaded').map((code) => ['ink', code.retiredMs, 0]),
    pauses: report.pauses.map((pause) => [pause.full ? 'alarm' : 'level1', pause.atMs, pause.pauseMs]),
  };
  Object.entries(lanes).forEach(([name, events], lane) => {
    const top = 194 + 19 * lane;
    surface.label(name, left - 8, top + 7, 'right');
    surface.use('free').fillRect(left, top, surface.width, 14);
    for (const [color, at, length] of events) {
      surface.use(color, 0.75).fillRect(x(at), top, Math.max(1, x(at + length) - x(at)), 14);
    }
  });

  surface.explain(({offsetX}) => {
    const at = valueAt(x, offsetX);
    const sample = report.occupancy.findLast((earlier) => earlier.atMs <= at);
    if (!sample) return '';
    return [formatMillis(at), ...report.heaps.map((heap, i) => `${heap.name}: ${formatBytes(sample.used[i])}`)].join('\n');
  });
}

// A chart with one column for each young pause, or a note that there was none.
function drawPauses(id, up, draw, describe) {
  const surface = new Surface(byId(id));
  const count = youngPauses.length;
  if (count === 0) return surface.label('No young pause', surface.width / 2, surface.height / 2, 'center');
  const across = {max: count, step: roundStep(Math.max(1, count / 6)), format: (index) => `#${index}`};
  const scales = surface.axes({left: 64, bottom: surface.height - 22, across, up});
  draw(surface, scales);
  surface.explain(({offsetX}) => {
    const pause = youngPauses[Math.floor(valueAt(scales.x, offsetX))];
    return pause ? [`Pause at ${formatMillis(pause.atMs)}`, ...describe(pause)].join('\n') : '';
  });
}

const describeCensus = (pause) => pause.census.flatMap((bytes, age) => (bytes > 0 ? [`age ${age}: ${formatBytes(bytes)}`] : []));
const describeCopy = (pause) =>
  [`${formatBytes(pause.copied)} copied in ${formatMillis(pause.copyMs)}`, `predicted ${formatMillis(pause.predictedCopyMs)}`];

function drawCensus(surface, {x, y}) {
  const width = x(1) - x(0) > 4 ? x(1) - x(0) - 1 : x(1) - x(0);
  const largest = most(youngPauses, (pause) => Math.max(...pause.census));
  youngPauses.forEach((pause, i) => pause.census.forEach((bytes, age) => {
    if (bytes === 0) return;
    surface.use('level4', 0.1 + 0.9 * Math.sqrt(bytes / largest)).fillRect(x(i), y(age + 1), width, y(0) - y(1) - 1);
  }));
  surface.line('level3', youngPauses.flatMap((pause, i) => [i, i + 1].map((at) => [x(at), y(pause.tenuringThreshold)])));
}

function drawCopyTimes(surface, {x, y}) {
  const width = Math.max(1, 0.7 * (x(1) - x(0)));
  youngPauses.forEach((pause, i) => {
    surface.use('level4').fillRect(x(i + 0.5) - width / 2, y(pause.copyMs), width, y(0) - y(pause.copyMs));
  });
  surface.line('level3', youngPauses.flatMap((pause, i) => [i, i + 1].map((at) => [x(at), y(pause.predictedCopyMs)])));
}

function drawCharts() {
  drawHeaps();
  drawTimeline();
  const oldest = most(youngPauses, (pause) => Math.max(pause.tenuringThreshold, pause.census.findLastIndex(Boolean)));
  drawPauses('census', {max: oldest + 1, step: Math.ceil((oldest + 1) / 4), format: (age) => `age ${age}`}, drawCensus,
      describeCensus);
  const slowest = most(youngPauses, (pause) => Math.max(pause.copyMs, pause.predictedCopyMs));
  drawPauses('copy-time', {max: slowest || 1, format: formatMillis}, drawCopyTimes, describeCopy);
}

fillLegend('level-legend', [...LEVELS.map((name, level) => [`level${level}`, name]), ['stub', 'stubs'], ['retired', 'not entrant']]);
fillLegend('heap-legend', report.heaps.map((heap) => [heapColor(heap), heap.name]));
fillLegend('copy-legend', [['level4', 'actual'], ['level3', 'predicted']]);
drawCharts();
addEventListener('resize', drawCharts);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawCharts);
