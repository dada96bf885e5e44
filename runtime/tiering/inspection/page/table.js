// The table of compilations, and the details of one. Rows are made as they are scrolled to, a page at a time.
'use strict';

const PAGE_ROWS = 150;
const COLUMNS = [
  {title: 'Id', key: 'id', width: 62, format: String},
  {title: 'Method', key: 'shortTitle'},
  {title: 'Level', key: 'level', width: 66},
  {title: 'State', key: 'state', width: 140},
  {title: 'Size', key: 'size', width: 78, format: formatBytes, adds: true},
  {title: 'Time', key: 'compileMs', width: 80, format: formatMillis, adds: true},
  {title: 'Deopts', key: 'deoptimized', width: 76, format: formatCount, adds: true},
];
const view = {column: COLUMNS[4], descending: true, rows: [], openPackages: new Set(), selected: null};

function sorted(rows) {
  const {key} = view.column;
  const sign = view.descending ? -1 : 1;
  return rows.sort((a, b) => (a[key] < b[key] ? -sign : a[key] > b[key] ? sign : 0));
}

function groupedRows(matches) {
  const groups = [...groupBy(matches, (code) => code.package)].map(([name, members]) => {
    const group = {title: name, shortTitle: `${name} (${members.length})`, members};
    for (const {key} of COLUMNS.filter((column) => column.adds)) group[key] = sum(members, (code) => code[key]);
    return group;
  });
  return sorted(groups).flatMap((group) => [group, ...(view.openPackages.has(group.title) ? group.members : [])]);
}

function stateClassOf(code) {
  if (code.isLive) return 'state live';
  return code.outcome === 'bailout' || INVALIDATIONS.includes(code.reason) ? 'state failed' : 'state';
}

function cellOf(row, {key, format}) {
  if (row[key] === undefined) return element('td');
  if (format) return element('td', {className: 'number'}, format(row[key]));
  if (key === 'level') return element('td', {}, swatch(`level${row.level}`), String(row.level));
  if (key === 'state') return element('td', {className: 'name', title: row.state}, element('span', {className: stateClassOf(row)}, row.state));
  return element('td', {className: 'name', title: row.title}, row[key]);
}

const pressable = (onclick) => ({tabIndex: 0, onclick, onkeydown: (event) => event.key === 'Enter' && onclick()});

function rowOf(row) {
  const activate = () => {
    if (!row.members) return select(row);
    if (!view.openPackages.delete(row.title)) view.openPackages.add(row.title);
    refreshTable(byId('table').tBodies[0].rows.length);
  };
  const className = row.members ? 'group' : row === view.selected ? 'selected' : '';
  return element('tr', {className, row, ...pressable(activate)}, ...COLUMNS.map((column) => cellOf(row, column)));
}

function refreshTable(rowCount = 0) {
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const candidates = byId('only-live').checked ? liveCode : report.compilations;
  const matches = sorted(candidates.filter((code) => words.every((word) => code.searchText.includes(word))));
  view.rows = byId('grouped').checked ? groupedRows(matches) : matches;
  byId('matches').value = `${formatCount(matches.length)} of ${formatCount(report.compilations.length)}`;

  const table = byId('table');
  table.tHead.replaceChildren(element('tr', {}, ...COLUMNS.map(headingOf)));
  table.tBodies[0].replaceChildren(...view.rows.slice(0, rowCount + PAGE_ROWS).map(rowOf));
  if (rowCount === 0) table.parentElement.scrollTop = 0;
}

function headingOf(column) {
  const onclick = () => {
    view.descending = view.column === column ? !view.descending : Boolean(column.adds);
    view.column = column;
    refreshTable();
  };
  const ariaSort = view.column !== column ? null : view.descending ? 'descending' : 'ascending';
  const style = column.width ? `width: ${column.width}px` : '';
  return element('th', {className: column.format ? 'number' : '', style, ariaSort, ...pressable(onclick)}, column.title);
}

function historyOf(code) {
  const sameMethod = report.compilations.filter((other) => other.name === code.name && other.descriptor === code.descriptor);
  return sameMethod.slice(-PAGE_ROWS).map((other) => {
    const loop = other.osrBci === undefined ? '' : ` @ ${other.osrBci}`;
    const fate = other.retiredMs !== undefined ? `${other.reason} at ${formatMillis(other.retiredMs)}` :
        [other.state, other.reason].filter(Boolean).join(': ');
    return element('p', {className: other === code ? '' : 'muted'}, swatch(`level${other.level}`),
        `${formatMillis(other.startedMs)}: #${other.id}, level ${other.level}${loop}, ${fate}`);
  });
}

function select(code) {
  view.selected = code;
  for (const tr of byId('table').tBodies[0].rows) tr.classList.toggle('selected', tr.row === code);
  const part = (title, rows) => (rows.length > 0 ? [element('h3', {}, title), element('div', {}, ...rows)] : []);
  const sections = Object.entries(code.sections).filter(([, size]) => size > 0).map(([name, size]) =>
    rankingRow(name, [[`level${code.level}`, size / code.size]], formatBytes(size)));
  const deoptimizations = code.deoptimizations.map((site) =>
    element('p', {}, `${formatCount(site.count)} \u00d7 ${site.cause} in ${withoutPackages(site.in)} @ ${site.bci}`));
  const calls = code.inlining.map((call) =>
    element('p', {className: call.inlined ? 'call inlined' : 'call', style: `--depth: ${call.depth}`, title: call.callee},
        `@ ${call.bci} ${withoutPackages(call.callee)}`, element('small', {}, call.reason)));
  byId('details').replaceChildren(
      element('strong', {}, code.title),
      element('p', {className: 'muted', title: code.descriptor}, signatureOf(code)),
      element('p', {className: 'muted'}, `${formatCount(code.bytecodeSize)} bytes of bytecode`),
      ...part('Sections', sections), ...part('History', historyOf(code)),
      ...part('Deoptimizations', deoptimizations), ...part('Inlining', calls));
}

// For the charts: finds `text` in the table, and scrolls there.
function browse(text, code) {
  byId('search').value = text;
  byId('only-live').checked = byId('grouped').checked = false;
  refreshTable();
  if (view.rows.length > 0) select(code ?? view.rows[0]);
  byId('browser').scrollIntoView({behavior: 'smooth'});
}

byId('controls').oninput = () => refreshTable();
byId('controls').onsubmit = (event) => event.preventDefault();
byId('table').parentElement.onscroll = ({target}) => {
  if (target.scrollTop + 2 * target.clientHeight < target.scrollHeight) return;
  const body = byId('table').tBodies[0];
  body.append(...view.rows.slice(body.rows.length, body.rows.length + PAGE_ROWS).map(rowOf));
};
refreshTable();
if (view.rows.length > 0) select(view.rows[0]);
