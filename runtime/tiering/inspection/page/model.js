// The report's data, what follows from it, and the small helpers that the other scripts share.
// Names come from class files and may hold anything, so they only ever enter the page as text nodes.
'use strict';

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId('data').textContent);
const LEVELS = ['0 native wrapper', '1 simple', '2 limited profile', '3 full profile', '4 optimized'];
const INVALIDATIONS = ['uncommon trap', 'dependency broken'];

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const most = (items, amountOf) => items.reduce((best, item) => Math.max(best, amountOf(item)), 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const formatCount = (count) => count.toLocaleString('en-US');
const threeDigits = (value) => String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
const formatMillis = (ms) => (ms >= 1000 ? `${threeDigits(ms / 1000)}\u00a0s` : `${threeDigits(ms)}\u00a0ms`);

function formatBytes(bytes) {
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  return bytes < 1024 ** 2 ? `${threeDigits(bytes / 1024)} KB` : `${threeDigits(bytes / 1024 ** 2)} MB`;
}

const swatch = (color) => element('i', {className: 'swatch', style: `background: var(--${color})`});

function fillLegend(id, entries) {
  byId(id).append(...entries.map(([color, text]) => element('li', {}, swatch(color), text)));
}

const withoutPackages = (text) => text.replace(/[^\s./]+[./](?!0x)/g, '');

// "String name(int[], long)" for a name and "([IJ)Ljava/lang/String;".
function signatureOf({method, descriptor}) {
  const keywords = {B: 'byte', C: 'char', D: 'double', F: 'float', I: 'int', J: 'long', S: 'short', V: 'void', Z: 'boolean'};
  const types = [...descriptor.matchAll(/(\[*)(?:L([^;]*);|([A-Z]))/g)].map(([, brackets, name, letter]) =>
    (keywords[letter] ?? withoutPackages(name)) + '[]'.repeat(brackets.length));
  return `${types.pop()} ${method}(${types.join(', ')})`;
}

// A labelled bar, whose parts are [color, share of the full width].
function rankingRow(label, parts, figure, {note = '', onclick = null} = {}) {
  const bar = parts.map(([color, share]) => element('i', {style: `width: ${100 * share}%; background: var(--${color})`}));
  return element(onclick ? 'button' : 'div', {className: 'ranking', onclick, title: label},
      element('span', {className: 'name'}, label, element('small', {}, note)),
      element('span', {className: 'bar'}, ...bar),
      element('span', {className: 'number'}, figure));
}

for (const code of report.compilations) {
  code.name = `${code.class}::${code.method}`;
  code.title = code.osrBci === undefined ? code.name : `${code.name} @ ${code.osrBci}`;
  if (code.origin === 'snapshot') code.title += ' (saved)';
  code.package = code.class.slice(0, Math.max(0, code.class.lastIndexOf('.'))) || '(unnamed)';
  code.shortTitle = code.title.slice(code.class.lastIndexOf('.') + 1);
  code.size = sum(Object.values(code.sections), (size) => size);
  code.compileMs = (code.endedMs ?? code.startedMs) - code.startedMs;
  code.deoptimized = sum(code.deoptimizations, (site) => site.count);
  code.isLive = code.outcome === 'installed' && code.retiredMs === undefined;
  code.state = code.outcome !== 'installed' ? code.outcome : code.isLive ? 'live' : code.reason;
  code.searchText = [code.title, code.package, code.state, code.reason, ...code.deoptimizations.map((site) => site.cause)]
      .join('\n').toLowerCase();
}
const compilationsById = new Map(report.compilations.map((code) => [code.id, code]));
const compilationWithId = (id) => compilationsById.get(id);
const installedCode = report.compilations.filter((code) => code.outcome === 'installed');
const liveCode = installedCode.filter((code) => code.isLive);
