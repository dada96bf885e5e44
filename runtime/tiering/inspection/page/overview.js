// The figures at the top, and the two rankings.
'use strict';

function showFigures() {
  const all = report.compilations;
  const count = (isCounted) => formatCount(all.filter(isCounted).length);
  const figures = [
    ['In use', formatBytes(sum(report.heaps, (heap) => heap.used)), `of ${formatBytes(sum(report.heaps, (heap) => heap.size))}`],
    ['Live nmethods', formatCount(liveCode.length), `${count((code) => code.isLive && code.level === 4)} at level 4`],
    ['Compilations', formatCount(all.length), `in ${formatMillis(sum(all, (code) => code.compileMs))}`],
    ['Deoptimizations', formatCount(sum(all, (code) => code.deoptimized)), `${count((code) => code.deoptimized > 0)} nmethods`],
    ['Evictions', count((code) => code.reason === 'evicted'), `${count((code) => code.reason === 'unloaded')} unloaded`],
    ['Bailouts', count((code) => code.outcome === 'bailout'), `${count((code) => code.outcome === 'discarded')} discarded`],
  ];
  byId('figures').append(...figures.map(([name, value, note]) =>
    element('div', {}, element('dt', {}, name), element('dd', {}, value, element('small', {}, note)))));
  byId('subtitle').textContent = `after ${formatMillis(report.uptimeMs)} and ${formatCount(report.pauses.length)} collections`;
}

// The groups with the most of something, as bars divided by level.
function showRanking(id, groups, {amountOf, format, noteOf, whenEmpty}) {
  const top = [...groups].map(([name, members]) => ({name, members, amount: sum(members, amountOf)}))
      .filter((group) => group.amount > 0).sort((a, b) => b.amount - a.amount).slice(0, 8);
  byId(id).append(...top.map(({name, members, amount}) => {
    const share = (level) => sum(members.filter((code) => code.level === level), amountOf) / top[0].amount;
    const parts = LEVELS.map((_, level) => [`level${level}`, share(level)]).reverse();
    return rankingRow(name, parts, format(amount), {note: noteOf(members), onclick: () => browse(name)});
  }));
  if (top.length === 0) byId(id).append(element('p', {className: 'muted'}, whenEmpty));
}

function commonestCause(members) {
  const byCause = groupBy(members.flatMap((code) => code.deoptimizations), (site) => site.cause);
  const countOf = (cause) => sum(byCause.get(cause), (site) => site.count);
  return [...byCause.keys()].sort((a, b) => countOf(b) - countOf(a))[0];
}

showFigures();
showRanking('packages', groupBy(installedCode, (code) => code.package), {
  amountOf: (code) => code.size,
  format: formatBytes,
  noteOf: (members) => formatCount(members.length),
  whenEmpty: 'Nothing was compiled.',
});
showRanking('deoptimized', groupBy(installedCode, (code) => code.shortTitle), {
  amountOf: (code) => code.deoptimized,
  format: formatCount,
  noteOf: commonestCause,
  whenEmpty: 'Nothing was deoptimized.',
});
